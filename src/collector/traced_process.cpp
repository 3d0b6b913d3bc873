#include "collector/traced_process.h"

#include <fcntl.h>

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
  std::vector<std::string> words;
  std::string_view rest(owner.command.data(),
                        std::min<size_t>(owner.command_bytes, owner.command.size()));
  while (!rest.empty()) {
    words.emplace_back(rest.substr(0, rest.find('\0')));
    rest.remove_prefix(std::min(rest.size(), words.back().size() + 1));
  }
  return words;
}

}  // namespace

void CountReporter::report(const ring::NoticeCounts& counts, trace::StreamWriter& stream) {
  for (size_t index = 0; index < counts.size(); ++index) {
    const uint64_t count = counts[index].load(std::memory_order_relaxed);
    if (count <= reported_[index]) continue;
    stream.notice(static_cast<Notice>(index), count - std::exchange(reported_[index], count));
  }
}

RingFile::RingFile(const std::filesystem::path& path)
    : path(path), file(File::open(path, O_RDWR)), mapping(file, checked_size(file)) {}

TracedProcess::TracedProcess(const ring::Owner& owner, ring::ClockKind clock, Ticks not_before,
                             Destination& destination)
    : origin_{.process = owner.process, .pid = owner.pid},
      since_(std::min(std::max(owner.since, not_before), ring::read_clock(clock))),
      has_rank_(owner.rank.is_possible()),
      clock_(clock),
      destination_(destination),
      devices_(origin_, destination) {
  destination.stream.process(origin_, command_of(owner), since_, has_rank_ ? owner.rank : Rank{});
}

// MPI tells a process its rank where no launcher has.
void TracedProcess::look_for_rank() {
  for (const Ring& ring : rings_) {
    ring::Owner& owner = ring.file->header().owner;
    const Rank rank = std::atomic_ref(owner.rank).load(std::memory_order_relaxed);
    if (rank.is_possible() && !std::exchange(has_rank_, true)) {
      destination_.stream.process(origin_, command_of(owner), since_, rank);
    }
  }
}

void TracedProcess::add_ring(std::unique_ptr<RingFile> file, Ticks since) {
  if (File opened = std::move(file->file); !witness_) witness_ = std::move(opened);
  const ring::Consumer consumer(file->header(),
                                ring::words_for(file->mapping.size() - ring::kHeaderBytes));
  rings_.push_back({std::move(file),
                    std::make_unique<RingDecoder>(consumer, clock_, since, origin_, teams_,
                                                  devices_, destination_),
                    {}});
}

void TracedProcess::drain() {
  for (Ring& ring : rings_) ring.decoder->drain();
  devices_.settle();
}

void TracedProcess::flush() {
  if (!has_rank_) look_for_rank();
  devices_.tracks().flush();
  for (Ring& ring : rings_) {
    ring.decoder->flush();
    ring.counts.report(ring.file->header().counts, destination_.stream);
  }
}

size_t TracedProcess::buffer_bytes() const {
  size_t bytes = devices_.buffer_bytes();
  for (const Ring& ring : rings_) {
    if (ThreadRecord* thread = ring.decoder->thread()) bytes += thread->writer().buffer_bytes();
  }
  return bytes;
}

void TracedProcess::finish(Ticks time) {
  drain();
  for (Ring& ring : rings_) {
    if (ThreadRecord* thread = ring.decoder->thread()) thread->end_finished_teamwork();
  }
  devices_.finish(time);
  flush();
  destination_.stream.process_end(origin_, time);
  std::error_code ignored;
  for (const Ring& ring : rings_) std::filesystem::remove(ring.file->path, ignored);
}

}  // namespace furrow::collector
