#include "record/collector/journal.h"

#include <fcntl.h>
#include <sys/statfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "trace/format/format.h"

namespace furrow::collector {
namespace {

constexpr const char* kJournalFile = "journal";
constexpr const char* kSnapshotFile = "snapshot";

struct SnapshotHeader {
  uint64_t protocol = ring::kProtocol;
  uint64_t generation = 0;
  uint64_t checksum = 0;
};

iovec piece_of(const void* data, size_t bytes) { return {const_cast<void*>(data), bytes}; }

template <typename Item>
bool read_items(const File& file, uint64_t offset, std::span<Item> items) {
  return file.read_at(offset, {reinterpret_cast<char*>(items.data()), items.size_bytes()}) ==
         items.size_bytes();
}

// What its file system would have free without it.
uint64_t room_for(const File& file) {
  struct statfs space{};
  if (fstatfs(file.fd(), &space) != 0 || space.f_blocks == 0) return ~uint64_t{0};
  return space.f_bavail * static_cast<uint64_t>(space.f_bsize) + file.size();
}

}  // namespace

// It lies before an entry's words, and is written after them.
struct Journal::EntryHeader {
  [[nodiscard]] uint64_t own_checksum() const {
    return trace::checksum(trace::bytes_of(*this).substr(0, offsetof(EntryHeader, checksum)));
  }

  Entry entry;
  uint64_t generation = 0;
  uint64_t words = 0;
  uint64_t checksum = 0;
};

Journal::Journal(const std::filesystem::path& session)
    : snapshot_path_(session / kSnapshotFile),
      file_(File::open(session / kJournalFile, O_RDWR | O_CREAT, 0600)) {}

void Journal::restart(std::string_view snapshot) {
  const SnapshotHeader header{.generation = ++generation_, .checksum = trace::checksum(snapshot)};
  bytes_ = 0;
  snapshot_bytes_ = snapshot.size();
  // As rings do, it leaves most of shared memory to the program and to other ranks.
  constexpr uint64_t kUsualBytes = 4 << 20;
  const uint64_t room = room_for(file_);
  const uint64_t fair_share = room / 16;
  if (snapshot_bytes_ > fair_share) return give_up();
  const uint64_t wanted = std::max(kUsualBytes, 16 * snapshot_bytes_);
  most_bytes_ = std::max(std::min(wanted, fair_share / 4), 2 * snapshot_bytes_);

  const std::string unready = snapshot_path_.string() + ".new";
  const File file = File::open(unready, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  is_broken_ = !file_ || !file || !file.write(trace::bytes_of(header)) || !file.write(snapshot) ||
               std::rename(unready.c_str(), snapshot_path_.c_str()) != 0;
  if (is_broken_) {
    unlink(unready.c_str());
    give_up();
  } else if (file_.size() > std::max(fair_share, 2 * most_bytes_) &&
             ftruncate(file_.fd(), 0) != 0) {
    give_up();
  }
}

// Going back to the snapshot would now lose events. The rings have more use for the room.
void Journal::give_up() {
  is_broken_ = true;
  bytes_ = 0;
  unlink(snapshot_path_.c_str());
  if (file_ && ftruncate(file_.fd(), 0) != 0) file_ = File();
}

void Journal::add(const Entry& entry, Words first, Words second) {
  const size_t bytes = first.size_bytes() + second.size_bytes();
  if (is_broken_) return;
  EntryHeader header{entry, generation_, first.size() + second.size()};
  header.checksum = header.own_checksum();
  const std::array pieces = {piece_of(first.data(), first.size_bytes()),
                             piece_of(second.data(), second.size_bytes())};
  const auto offset = static_cast<off_t>(bytes_);
  constexpr ssize_t kEntryHeaderBytes = sizeof header;
  if (pwritev(file_.fd(), pieces.data(), pieces.size(), offset + kEntryHeaderBytes) !=
          static_cast<ssize_t>(bytes) ||
      pwrite(file_.fd(), &header, sizeof header, offset) != kEntryHeaderBytes) {
    return give_up();
  }
  bytes_ += sizeof header + bytes;
}

std::optional<std::string> Journal::read_snapshot() {
  const File file = File::open(snapshot_path_, O_RDONLY);
  SnapshotHeader header;
  if (!file || !file_ || !read_items(file, 0, std::span(&header, 1))) return std::nullopt;
  std::string snapshot(file.size() - sizeof header, '\0');
  if (header.protocol != ring::kProtocol || !read_items(file, sizeof header, std::span(snapshot)) ||
      trace::checksum(snapshot) != header.checksum) {
    return std::nullopt;
  }
  generation_ = header.generation;
  snapshot_bytes_ = snapshot.size();
  is_broken_ = false;
  return snapshot;
}

void Journal::replay(const std::function<void(const Entry&, Words)>& visit) {
  std::vector<ring::Word> words;
  for (EntryHeader header; read_items(file_, bytes_, std::span(&header, 1));) {
    if (header.generation != generation_ || header.checksum != header.own_checksum()) return;
    words.resize(header.words);
    if (!read_items(file_, bytes_ + sizeof header, std::span(words))) return;
    bytes_ += sizeof header + std::span(words).size_bytes();
    visit(header.entry, words);
  }
}

}  // namespace furrow::collector
