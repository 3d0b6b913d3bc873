#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>
#include <unordered_map>

#include "output/export/perfetto/schema.h"
#include "output/output.h"

namespace furrow::output::perfetto {

// Begins a track event in `bytes`, in the place of what they held.
inline protozero::pbf_writer start_event(std::string& bytes, event::Type type, uint64_t track) {
  bytes.clear();
  protozero::pbf_writer writer(bytes);
  writer.add_enum(event::kType, static_cast<int32_t>(type));
  writer.add_uint64(event::kTrackUuid, track);
  return writer;
}

// A sequence of trace packets, and the strings that it has interned.
class Sequence {
 public:
  // Each writer of one file has its own `id`, from 1.
  Sequence(Output& output, uint32_t id);

  uint64_t intern(interned::Table table, const std::string& text);
  // An entry that is more than text. `fill` may intern what it refers to.
  void define(interned::Table table, uint64_t id,
              const std::function<void(protozero::pbf_writer&)>& fill);
  // Keeps memory flat with millions of names. Ids from before it are void.
  void forget_strings_if_many();

  void write_track(std::string_view descriptor);

  // All of an event's packet but the time, so that it can be made once and written often.
  void prepare_event(std::string_view message, std::string& prepared,
                     uint32_t field = packet::kTrackEvent) const;
  void write_event(uint64_t ns, std::string_view prepared);

 private:
  void write_packet(uint32_t flags, uint32_t field, std::string_view message);

  Output& output_;
  uint32_t id_;
  std::map<interned::Table, std::unordered_map<std::string, uint64_t>> tables_;
  size_t interned_bytes_ = 0;
  std::string scratch_;
};

}  // namespace furrow::output::perfetto
