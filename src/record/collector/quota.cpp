#include "record/collector/quota.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"
#include "trace/format/stream_file.h"

namespace furrow::collector {
namespace {

constexpr uint64_t kParts = 8;

}  // namespace

Quota::Quota(const std::filesystem::path& stream, Limits limits)
    : stream_(stream), limits_(limits) {
  if (!limits_.keeps_last() || limits_.most_bytes == 0) return;
  const uint64_t most_bytes = std::exchange(limits_.most_bytes, 0);
  if (limits_.last_bytes == 0 || limits_.last_bytes > most_bytes) limits_.last_bytes = most_bytes;
}

// The margin is for what the rings and the threads' buffers still hold.
bool Quota::is_spent(const trace::StreamWriter& stream) const {
  const uint64_t margin = std::min<uint64_t>(limits_.most_bytes / 4, 8 << 20);
  return limits_.most_bytes != 0 && stream.size() + margin >= limits_.most_bytes;
}

bool Quota::wants_new_part(const trace::StreamWriter& stream, uint64_t now_ns) const {
  if (!limits_.keeps_last() || stream.error() != 0) return false;
  if (parts_.empty()) return true;
  const Begun& last = parts_.back();
  return (limits_.last_bytes != 0 && stream.size() - last.offset >= limits_.last_bytes / kParts) ||
         (limits_.last_ns != 0 && now_ns - last.ns >= limits_.last_ns / kParts);
}

void Quota::begin_part(trace::StreamWriter& stream, trace::ClockPoint now) {
  std::error_code ignored;
  if (parts_.empty()) std::filesystem::create_directory(trace::parts_folder(stream_), ignored);
  parts_.push_back({stream.size(), now.ns});
  stream.go_on_in(trace::part_path(stream_, stream.size()), now.ticks);
}

void Quota::delete_old_parts(uint64_t now_ns) {
  // Room is made for the part that has just begun. The one before it stays, however large.
  const auto is_too_much = [&] {
    const uint64_t room = limits_.last_bytes - 2 * (limits_.last_bytes / kParts);
    return room != 0 && parts_.size() > 2 && parts_.back().offset - parts_[0].offset > room;
  };
  const auto is_too_old = [&] {
    return limits_.last_ns != 0 && parts_.size() > 1 && now_ns - parts_[1].ns >= limits_.last_ns;
  };
  for (; is_too_much() || is_too_old(); parts_.pop_front())
    unlink(trace::part_path(stream_, parts_[0].offset).c_str());
}

File Quota::reopen(const trace::StreamWriter& stream) const {
  const uint64_t offset = parts_.empty() ? 0 : parts_.back().offset;
  const std::filesystem::path path = trace::part_path(stream_, offset);
  File file = File::open(path, O_WRONLY | O_APPEND);
  if (!file) throw Error("cannot write {}: {}", path.string(), reason());
  if (file.size() < stream.size() - offset) throw Error("{} has been cut short", path.string());

  const trace::StreamFile whole(stream_);
  for (const trace::Part& part : whole.parts()) {
    if (part.offset > offset) unlink(trace::part_path(stream_, part.offset).c_str());
  }
  if (ftruncate(file.fd(), static_cast<off_t>(stream.size() - offset)) != 0)
    throw Error("cannot write {}: {}", path.string(), reason());
  return file;
}

}  // namespace furrow::collector
