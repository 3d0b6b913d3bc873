#include "record/collector/traced_process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace furrow::collector {
namespace {

size_t checked_size(const File& file) {
  if (!file) throw Error("{}", reason());
  const uint64_t ring_bytes = file.size() - ring::kHeaderBytes;
  if (!std::has_single_bit(ring_bytes) || ring_bytes < ring::kSmallestRingBytes ||
      ring_bytes > ring::kLargestRingBytes) {
    throw Error("its size is wrong");
  }
  return ring::kHeaderBytes + ring_bytes;
}

std::vector<std::string> command_of(const ring::Owner& owner) {
  return trace::parts_of(
      {owner.command.data(), std::min<size_t>(owner.command_bytes, owner.command.size())});
}

// Half of the descriptors are left for finding rings, for symbols and for snapshots.
bool can_be_spared(const File& file) {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
         static_cast<rlim_t>(file.fd()) < limit.rlim_cur / 2;
}

void release_words(const Mapping& ring, size_t kept_bytes) {
  const auto page = static_cast<size_t>(getpagesize());
  const size_t kept = (ring::kHeaderBytes + kept_bytes + page - 1) / page * page;
  if (ring.size() > kept)
    madvise(static_cast<char*>(ring.data()) + kept, ring.size() - kept, MADV_REMOVE);
}

}  // namespace

void CountReporter::report(const ring::NoticeCounts& counts, bool is_intact,
                           trace::StreamWriter& stream) {
  constexpr uint64_t kImpossibleGrowth = uint64_t{1} << 44;  // or a fall, which wraps around
  for (size_t index = 0; index < counts.size(); ++index) {
    const uint64_t count = counts[index].load(std::memory_order_relaxed);
    const uint64_t growth = count - std::exchange(reported_[index], count);
    if (growth >= kImpossibleGrowth) {
      is_intact = false;
    } else if (growth != 0) {
      stream.notice(static_cast<Notice>(index), growth);
    }
  }
  if (!is_intact && !std::exchange(is_damaged_, true)) stream.notice(Notice::kRingDamaged, 1);
}

RingFile::RingFile(const std::filesystem::path& path)
    : path(path), file(File::open(path, O_RDWR)), mapping(file, checked_size(file)) {}

void TracedProcess::introduce(const ring::Owner& owner, Ticks not_before) {
  process_.command = command_of(owner);
  if (owner.rank.is_possible()) process_.rank = owner.rank;
  process_.start = std::min(std::max(owner.since, not_before), ring::read_clock(clock_));
  describe_again();
}

// MPI tells a process its rank where no launcher has.
void TracedProcess::look_for_rank() {
  for (const Ring& ring : rings_) {
    const Rank rank =
        std::atomic_ref(ring.file->header().owner.rank).load(std::memory_order_relaxed);
    if (!rank.is_possible() || !ring.file->header().owner.is_intact()) continue;
    process_.rank = rank;
    return process_.describe();
  }
}

void TracedProcess::describe_again() {
  process_.describe();
  for (Ring& ring : rings_) {
    if (ThreadRecord* thread = ring.decoder->thread()) thread->track().forget_written_name();
    ring.decoder->forget_stall();
  }
}

void TracedProcess::add_ring(std::unique_ptr<RingFile> file, Ticks since) {
  if (File opened = std::move(file->file); !first_ring_ && can_be_spared(opened))
    first_ring_ = std::move(opened);
  const ring::Consumer consumer(file->header(),
                                ring::words_for(file->mapping.size() - ring::kHeaderBytes));
  const uint64_t id = trace::checksum(file->path.filename().native());
  rings_.push_back({std::move(file),
                    id,
                    std::make_unique<RingDecoder>(consumer, clock_, since, process_.origin(),
                                                  teams_, devices_, destination_),
                    {}});
}

bool TracedProcess::is_running() const {
  if (first_ring_) return first_ring_.is_locked_elsewhere();
  const File reopened = File::open(rings_.front().file->path, O_RDONLY);
  return reopened ? reopened.is_locked_elsewhere() : errno != ENOENT;
}

void TracedProcess::drain(const std::function<void()>& after_each_ring) {
  for (Ring& ring : rings_) {
    if (ring.decoder->drain(ring.id) && after_each_ring) after_each_ring();
  }
  devices_.settle();
}

void TracedProcess::replay(const Journal::Entry& entry, Journal::Words words) {
  const auto ring = std::ranges::find(rings_, entry.ring, &Ring::id);
  if (ring != rings_.end()) ring->decoder->replay(entry, words);
}

void TracedProcess::flush() {
  if (!process_.rank.is_possible()) look_for_rank();
  process_.flush();
  for (Ring& ring : rings_) {
    ring.decoder->note_stall(ring::CurrentCall::in(ring.file->header()), false);
    ring.decoder->flush();
    const ring::Header& header = ring.file->header();
    ring.counts.report(header.counts, header.owner.is_intact(), destination_.stream);
  }
}

size_t TracedProcess::buffer_bytes() const {
  size_t bytes = process_.devices.buffer_bytes();
  for (const Ring& ring : rings_) {
    if (ThreadRecord* thread = ring.decoder->thread()) bytes += thread->track().buffer_bytes();
  }
  return bytes;
}

std::vector<std::string> TracedProcess::finish(Ticks time, size_t kept_bytes) {
  for (Ring& ring : rings_) {
    ring.decoder->note_stall(ring::CurrentCall::in(ring.file->header()), true);
    if (ThreadRecord* thread = ring.decoder->thread()) thread->end_finished_teamwork();
  }
  devices_.finish(time);
  flush();
  process_.end(time);

  std::vector<std::string> names;
  names.reserve(rings_.size());
  for (const Ring& ring : rings_) {
    if (!is_running()) release_words(ring.file->mapping, kept_bytes);
    names.push_back(ring.file->path.filename());
  }
  return names;
}

}  // namespace furrow::collector
