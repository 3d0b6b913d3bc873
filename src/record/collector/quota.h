// Keeps a stream within the space that the user allows it.
#pragma once

#include <deque>
#include <filesystem>

#include "trace/write/stream_writer.h"

namespace furrow::collector {

// Each is 0 for no limit.
struct Limits {
  [[nodiscard]] bool keeps_last() const { return last_bytes != 0 || last_ns != 0; }

  uint64_t last_bytes = 0;
  uint64_t last_ns = 0;
  uint64_t most_bytes = 0;  // at which recording stops, unless old events make room
};

class Quota {
 public:
  Quota() = default;
  Quota(const std::filesystem::path& stream, Limits limits);

  void move_to(const std::filesystem::path& stream) { stream_ = stream; }

  [[nodiscard]] uint64_t cap() const { return limits_.most_bytes; }
  [[nodiscard]] bool is_spent(const trace::StreamWriter& stream) const;

  [[nodiscard]] bool wants_new_part(const trace::StreamWriter& stream, uint64_t now_ns) const;
  void begin_part(trace::StreamWriter& stream, trace::ClockPoint now);
  void delete_old_parts(uint64_t now_ns);

  // The file that the stream was in at the snapshot, cut back to what it held then.
  [[nodiscard]] File reopen(const trace::StreamWriter& stream) const;

  void serialize(auto& archive) {
    archive(stream_, limits_.last_bytes, limits_.last_ns, limits_.most_bytes, parts_);
  }

 private:
  struct Begun {
    void serialize(auto& archive) { archive(offset, ns); }

    uint64_t offset = 0;
    uint64_t ns = 0;
  };

  std::string stream_;
  Limits limits_;
  std::deque<Begun> parts_;
};

}  // namespace furrow::collector
