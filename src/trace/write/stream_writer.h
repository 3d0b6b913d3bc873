#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "common/model/notices.h"
#include "common/model/rank.h"
#include "trace/format/columns.h"
#include "trace/format/format.h"
#include "trace/format/membership.h"
#include "trace/format/payload.h"
#include "trace/format/sample.h"

namespace furrow::trace {

// Appends chunks to one stream file. After a failed write it discards everything, so that the
// traced program can run on; the reader will find the stream cut short.
class StreamWriter {
 public:
  explicit StreamWriter(File file);
  // To be loaded from a snapshot, and then given its file.
  StreamWriter() = default;
  void take_file(File file) { file_ = std::move(file); }

  // Begins a part, as stream_file.h describes. Its first chunk repeats the earlier parts' notices.
  void go_on_in(const std::filesystem::path& part, Ticks time);
  // From the first chunk that would not fit, all but the end are left out. 0 is no limit.
  void cap_at(uint64_t bytes) { cap_ = bytes; }

  void run(const std::vector<std::string>& command, std::string_view host, uint64_t unix_time_ns,
           Ticks time);
  void membership(const Membership& membership);
  void clock(ClockPoint first, ClockPoint latest);
  // In place of `clock`, for ticks that are nanoseconds since `origin_ns`.
  void tick_in_nanoseconds(uint64_t origin_ns = 0) { clock({0, origin_ns}, {1, origin_ns + 1}); }
  void exchange(const Exchange& exchange);
  void process(const Origin& origin, const std::vector<std::string>& command, Ticks since,
               Rank rank = {});
  void process_end(const Origin& origin, Ticks time);
  void thread(const Origin& origin, std::string_view name, const TrackId& track = {});
  // The last description holds. `cpus` are those that the thread may run on, as in "0,4-7".
  void sampled_process(const Origin& origin, const std::vector<std::string>& command, Ticks since,
                       const Sampling& sampling, Rank rank = {});
  void sampled_thread(const Origin& origin, std::string_view name, std::string_view cpus);
  // Of one process. Each thread's are in order of time, and none stands for time before `since`.
  void samples(const Origin& origin, std::span<const StoredSample> samples, Ticks since);
  void notice(Notice notice, uint64_t count, std::string_view detail = "");
  void end(Outcome outcome, Ticks time, Cost cost = {});

  // Fills in the header's magic, sequence number, size and checksums.
  void append(ChunkHeader header, std::string_view payload);
  void flush();

  // With all its parts, deleted or not.
  [[nodiscard]] uint64_t size() const { return flushed_ + pending_.size(); }

  // The errno of the first failed write, or 0.
  [[nodiscard]] int error() const { return error_; }

  // Shared by the threads of the stream.
  ColumnEncoder& encoder() { return encoder_; }
  uint64_t next_generation() { return ++generation_; }

  // After a flush.
  void serialize(auto& archive) {
    archive(flushed_, cap_, is_capped_, parts_, notices_, sequence_, generation_, error_);
  }

 private:
  File file_;
  uint64_t flushed_ = 0;
  uint64_t cap_ = 0;
  bool is_capped_ = false;
  uint64_t parts_ = 0;
  std::map<std::pair<Notice, std::string>, uint64_t> notices_;  // in parts, by kind and detail
  std::string pending_;
  ColumnEncoder encoder_;
  uint32_t sequence_ = 0;
  uint64_t generation_ = 0;
  int error_ = 0;
};

// The notice's message, with the detail in its place.
std::string message_of(Notice notice, std::string_view detail);

}  // namespace furrow::trace
