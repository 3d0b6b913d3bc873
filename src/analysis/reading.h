// What the analyses' consumers of events have in common. See trace/read/player.h.
#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <type_traits>

#include "base/lists.h"
#include "trace/read/mpi_marks.h"
#include "trace/read/null_consumer.h"
#include "trace/read/replay.h"

namespace furrow::analysis {

// The object that `look_up` refers to. It is called only for the label's first event in a chunk.
template <typename LookUp>
[[gnu::always_inline]] inline auto& memo_of(const trace::Label& label, LookUp look_up) {
  using Memo = std::remove_reference_t<decltype(look_up())>;
  if (label.memo == nullptr) [[unlikely]] {
    label.memo = const_cast<std::remove_const_t<Memo>*>(&look_up());
  }
  return *static_cast<Memo*>(label.memo);
}

// A consumer that reads MPI's marks, and takes their labels' memos for that.
class MpiMarkConsumer : public trace::NullConsumer {
 public:
  void next_chunk(const trace::Thread& /*thread*/) { marks_.clear(); }

 protected:
  const trace::MpiMark& mpi_mark_of(const trace::Label& label) {
    return memo_of(label, [&]() -> trace::MpiMark& { return marks_.emplace_back(label); });
  }

 private:
  std::deque<trace::MpiMark> marks_;
};

// Reads one process again, on this core. Its damage is left to the main reading to report.
template <trace::Consumer Type>
void replay_process(const trace::Trace& trace, const trace::Process& process,
                    trace::ShareReader::Order order, Type& consumer) {
  const trace::Share whole{&process, process.threads, trace.filter.window};
  trace::ShareReader reader(trace, whole, order);
  trace::Player<Type> player(trace.filter, consumer);
  while (reader.next()) player.play(reader.excerpt());
  player.end_ranges(trace);
  player.end_spans();
}

// Calls `use` with an argument's value, as a double, an int64_t or a uint64_t.
auto with_value(ArgType type, uint64_t word, const auto& use) {
  if (type == ArgType::kReal) return use(std::bit_cast<double>(word));
  return type == ArgType::kSigned ? use(static_cast<int64_t>(word)) : use(word);
}

// In the chunks that touch the window.
inline uint64_t event_count(const trace::Thread& thread, trace::Window window = {}) {
  return sum_of(thread.chunks, [window](const trace::ChunkEntry& chunk) {
    return chunk.last_ns >= window.from_ns && chunk.first_ns <= window.to_ns ? chunk.events : 0;
  });
}

inline bool is_device_queue(const trace::Thread& thread) {
  return thread.track.kind == trace::TrackKind::kQueue;
}

inline bool lacks_events(const trace::Trace& trace) {
  return !trace.is_complete() || trace.total(Severity::kDropped) != 0;
}

}  // namespace furrow::analysis
