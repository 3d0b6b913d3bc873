#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "output/export/perfetto/schema.h"
#include "output/output.h"

namespace furrow::output::perfetto {

// A sequence of trace packets, and the strings that it has interned.
class Sequence {
 public:
  // Each writer of one file has its own `id`, from 1.
  Sequence(Output& output, uint32_t id);

  uint64_t intern(interned::Table table, const std::string& text);
  // Keeps memory flat with millions of names. Ids from before it are void.
  void forget_strings_if_many();

  void write_track(std::string_view descriptor);

  // All of an event's packet but the time, so that it can be made once and written often.
  void prepare_event(std::string_view track_event, std::string& prepared) const;
  void write_event(uint64_t ns, std::string_view prepared);

 private:
  void write_packet(uint32_t flags, uint32_t field, std::string_view message);

  Output& output_;
  uint32_t id_;
  std::array<std::unordered_map<std::string, uint64_t>, 4> tables_;
  size_t interned_bytes_ = 0;
  std::string scratch_;
};

}  // namespace furrow::output::perfetto
