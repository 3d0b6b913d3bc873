#include "trace/read/share_reader.h"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "trace/read/mpi_marks.h"

namespace furrow::trace {

StoredChunk read_indexed_chunk(StreamFile& file, const ChunkEntry& entry, std::string& buffer) {
  ChunkHeader header;
  const size_t bytes = sizeof header + entry.payload_bytes;
  buffer.resize(std::max(buffer.size(), bytes));
  if (file.read_at(entry.offset, {buffer.data(), bytes}) != bytes) throw Malformed();
  std::memcpy(&header, buffer.data(), sizeof header);
  const std::string_view payload(buffer.data() + sizeof header, entry.payload_bytes);
  // The file may have been replaced since it was indexed.
  if (header_checksum(header) != entry.header_checksum ||
      checksum(payload) != header.payload_checksum)
    throw Malformed();
  return {header, payload};
}

ShareReader::ShareReader(const Trace& trace, const Share& share, Order order)
    : trace_(trace), share_(share) {
  for (const Thread* thread : share.threads) plan(*thread);
  std::ranges::sort(tasks_, {}, [order](const Task& task) {
    return std::tuple(order == Order::kByTime ? task.chunk->first_ns : 0,
                      order == Order::kByRank ? world_rank(*task.thread->process) : 0,
                      task.thread->process->stream, task.chunk->offset);
  });
}

void ShareReader::plan(const Thread& thread) {
  const auto touching = [&chunks = thread.chunks](Window window) {
    const auto from = std::ranges::lower_bound(chunks, window.from_ns, {}, &ChunkEntry::first_ns);
    const auto to =
        std::ranges::lower_bound(from, chunks.end(), window.to_ns, {}, &ChunkEntry::first_ns);
    // The last one to begin earlier reaches into the window, or tells what is open there.
    return std::span(from == chunks.begin() ? from : from - 1, to);
  };
  const auto wanted =
      trace_.filter.keeps(thread) ? touching(share_.window) : std::span<const ChunkEntry>();
  for (const ChunkEntry& chunk : wanted) {
    const bool is_opening = chunk.first_ns < share_.window.from_ns;
    tasks_.push_back({&thread, &chunk, is_opening ? Purpose::kOpening : Purpose::kEvents});
  }
  for (const ChunkEntry& chunk : touching(share_.span_window())) {
    const bool is_planned =
        !wanted.empty() && &wanted.front() <= &chunk && &chunk <= &wanted.back();
    if (chunk.may_have_spans && !is_planned) tasks_.push_back({&thread, &chunk, Purpose::kSpans});
  }
}

bool ShareReader::next(const Chooser& choose) {
  while (next_ < tasks_.size()) {
    const Task& task = tasks_[next_++];
    const Need need = choose ? choose(*task.thread, *task.chunk) : Need::kAll;
    if (need == Need::kNothing) continue;
    const bool is_sound = decode(*task.thread, *task.chunk);
    if (!is_sound && !decode_earlier(task)) continue;
    excerpt_.take(chunk_, trace_, *task.thread, share_,
                  task.purpose == Purpose::kSpans || need == Need::kSpans);
    if (!is_sound) excerpt_.aside.clear();  // that chunk's spans are another task's
    return true;
  }
  return false;
}

const EventChunk* ShareReader::peek(const Thread& thread, const ChunkEntry& entry) {
  return decode(thread, entry, true) ? &chunk_ : nullptr;
}

// So that a share opens with the same ranges that the one before it was left with.
bool ShareReader::decode_earlier(const Task& task) {
  if (task.purpose != Purpose::kOpening) return false;
  for (const ChunkEntry* chunk = task.chunk; chunk != task.thread->chunks.data();) {
    if (decode(*task.thread, *--chunk)) return true;
  }
  return false;
}

bool ShareReader::decode(const Thread& thread, const ChunkEntry& entry, bool dictionary_only) {
  const Stream& stream = trace_.streams[thread.process->stream];
  if (open_stream_ != &stream) {
    file_ = StreamFile(stream.path);
    open_stream_ = &stream;
  }

  try {
    const auto [header, payload] = read_indexed_chunk(file_, entry, buffer_);
    dictionary_only ? chunk_.decode_dictionary(header, payload) : chunk_.decode(header, payload);
    return true;
  } catch (const PastLimit& refusal) {
    lost_.push_back({thread.process->stream, entry.offset, entry.events, refusal.limit});
  } catch (const Malformed&) {
    lost_.push_back({thread.process->stream, entry.offset, entry.events});
  }
  return false;
}

}  // namespace furrow::trace
