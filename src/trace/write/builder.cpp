#include "trace/write/builder.h"

namespace furrow::trace {

void ProcessBuilder::describe() {
  builder_.stream.process(origin_, command, start, rank);
  devices.forget_written_names();
  for (auto& [tid, thread] : threads_) thread.forget_written_name();
}

Track& ProcessBuilder::thread(uint32_t tid) {
  return threads_.try_emplace(tid, builder_, Origin{origin_.process, 0, origin_.pid, tid})
      .first->second;
}

void ProcessBuilder::flush() {
  for (auto& [tid, thread] : threads_) thread.flush();
  devices.flush();
}

void ProcessBuilder::end_ranges() {
  for (auto& [tid, thread] : threads_) thread.end_ranges_until(~Ticks{0});
}

void ProcessBuilder::end(Ticks time) {
  end_ranges();
  flush();
  builder_.stream.process_end(origin_, time);
}

ProcessBuilder& Builder::process(uint32_t pid, std::vector<std::string> command, Ticks start,
                                 Rank rank) {
  const auto number = static_cast<uint32_t>(processes_.size() + 1);
  ProcessBuilder& process = processes_.emplace_back(*this, Origin{.process = number, .pid = pid});
  process.command = std::move(command);
  process.start = start;
  process.rank = rank;
  process.describe();
  return process;
}

CallStackId Builder::stack(CallStackId callers, FrameId frame) {
  PayloadWriter entry;
  entry.number(static_cast<uint32_t>(callers)).number(static_cast<uint32_t>(frame));
  return CallStackId{stacks_.add(std::string(entry.bytes()))};
}

Origin Builder::numbered(Origin origin, const TrackId& id) {
  origin.thread = ++tracks_;
  if (id.kind != TrackKind::kThread) origin.tid = kFirstTrackTid + origin.thread;
  return origin;
}

void Builder::write_stacks() {
  frames_.write(ChunkKind::kFrames, stream);
  stacks_.write(ChunkKind::kStacks, stream);
}

void Builder::forget_stacks() {
  write_stacks();
  frames_.numbers.clear();
  stacks_.numbers.clear();
}

void Builder::flush() {
  write_stacks();
  for (ProcessBuilder& process : processes_) process.flush();
  stream.flush();
}

void Builder::finish(Outcome outcome, Ticks time, Cost cost) {
  for (ProcessBuilder& process : processes_) process.end_ranges();
  flush();
  stream.end(outcome, time, cost);
}

uint32_t Builder::Table::add(std::string entry) {
  const auto [found, is_new] = numbers.try_emplace(entry, count + 1);
  if (is_new) {
    ++count;
    unwritten.push_back(std::move(entry));
  }
  return found->second;
}

void Builder::Table::write(ChunkKind kind, StreamWriter& out) {
  constexpr size_t kChunkBytes = 256 << 10;
  const std::vector<std::string> entries = std::exchange(unwritten, {});
  for (size_t written = 0; written < entries.size();) {
    PayloadWriter payload;
    payload.number(count - entries.size() + written + 1);
    PayloadWriter block;
    while (written < entries.size() && block.bytes().size() < kChunkBytes)
      block.text(entries[written++]);
    out.encoder().block(block.bytes(), ColumnEncoder::Content::kRepetitive, payload);
    out.append({.kind = kind}, payload.bytes());
  }
}

}  // namespace furrow::trace
