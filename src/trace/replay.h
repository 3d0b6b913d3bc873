// The one way to read a trace's events. Memory follows what is open, not how long the trace is.
#pragma once

#include <algorithm>
#include <concepts>
#include <vector>

#include "trace/chunk_reader.h"
#include "trace/open_events.h"

namespace furrow::trace {

// Each thread's ranges and marks come in order of time, with threads taking turns by the chunk. A
// span comes whole, once both its halves are known. Every `begin` gets its `end`.
template <typename Type>
concept Consumer = requires(Type& consumer, const Thread& thread, Range& range, const Range* parent,
                            const Event& event, Ending ending, size_t depth) {
  consumer.next_chunk(thread);
  consumer.begin(thread, range, parent);  // `parent` is null for an outermost range
  consumer.end(thread, range, ending, depth);
  consumer.span(thread, event, ending);  // on the thread that started it
  consumer.mark(thread, event);
  consumer.counter(thread, event);
};

// A template, so that the consumer is inlined into the loop over events.
template <Consumer Type>
class Replay {
 public:
  Replay(Trace& trace, Type& consumer)
      : trace_(trace), consumer_(consumer), open_(trace.threads.size()) {}

  void run(Progress progress) {
    ChunkReader reader(trace_, std::move(progress));
    while (reader.next()) {
      consumer_.next_chunk(reader.thread());
      play(reader.thread(), reader.chunk(), reader.timebase());
    }
    finish();
  }

 private:
  // stack_[0] lies below the outermost range, so that there is always an innermost one.
  Range* load(std::span<const Range> ranges, size_t max_depth) {
    stack_.resize(std::max({stack_.size(), ranges.size() + 1, max_depth + 1}));
    return &*std::ranges::copy(ranges, stack_.begin() + 1).out - 1;
  }

  size_t depth_of(const Range* range) const {
    return static_cast<size_t>(range - stack_.data()) - 1;
  }

  // Lines up the ranges that the thread was left with and those that the chunk says are open. They
  // differ only after a lost chunk.
  Range* resume(const Thread& thread, const EventChunk& chunk, const Timebase& timebase) {
    const OpenRanges& open = open_[thread.index];
    Range* top = load(open.ranges(), chunk.carried.size() + chunk.codes.size());
    const auto as_range = [&](const EventChunk::Carried& carried) {
      return Range{{&chunk.labels[carried.label], chunk.carried_args.data() + carried.first_arg,
                    timebase.to_ns(carried.start)}};
    };
    size_t same = 0;
    for (; same < std::min(open.ranges().size(), chunk.carried.size()); ++same) {
      const Range carried = as_range(chunk.carried[same]);
      const Range& known = open.ranges()[same];
      if (carried.start_ns != known.start_ns || carried.label->name != known.label->name) break;
    }
    for (; top != &stack_[same]; --top) {
      consumer_.end(thread, *top, {open.last_ns(), true}, depth_of(top));
    }
    if (same == chunk.carried.size() && same == open.ranges().size()) {
      top->self_ns += std::max(timebase.to_ns(chunk.first), open.last_ns()) - open.last_ns();
    }
    for (; same < chunk.carried.size(); ++same) {
      *++top = as_range(chunk.carried[same]);
      consumer_.begin(thread, *top, same == 0 ? nullptr : top - 1);
    }
    return top;
  }

  [[gnu::noinline]] void play(const Thread& thread, const EventChunk& chunk,
                              const Timebase& timebase) {
    Range* top = resume(thread, chunk, timebase);
    const Range* const bottom = stack_.data();
    const Label* const labels = chunk.labels.data();
    const uint64_t* word = chunk.words.data();
    // Apart, so that neither loop has more state than there are registers.
    timebase.convert(chunk.first, chunk.deltas, times_);
    const uint32_t* const codes = chunk.codes.data();
    const uint64_t* const times = times_.data();
    const size_t count = chunk.codes.size();

    for (size_t at = 0; at < count; ++at) {
      const uint32_t code = codes[at];
      const uint64_t now = times[at + 1];
      top->self_ns += now - times[at];
      if (code >= kFirstLabel) {
        const Label& label = labels[code - kFirstLabel];
        if (label.shape != Shape::kRange) [[unlikely]] {
          word = play_other_shape(thread, label, word, now, timebase);
          continue;
        }
        const Range* const parent = top == bottom ? nullptr : top;
        if (at + 1 < count && codes[at + 1] == kEndInnermost) {  // a leaf never touches the stack
          const uint64_t end = times[++at + 1];
          Range leaf{{&label, word, now}, end - now};
          consumer_.begin(thread, leaf, parent);
          consumer_.end(thread, leaf, {end, false}, static_cast<size_t>(top - bottom));
        } else {
          *++top = Range{{&label, word, now}};
          consumer_.begin(thread, *top, parent);
        }
        word += label.arg_count;
      } else if (code == kEndInnermost && top != bottom) [[likely]] {
        consumer_.end(thread, *top, {now, false}, static_cast<size_t>(top - bottom) - 1);
        --top;
      } else {
        top = play_other_end(thread, code, code == kEndInnermost ? 0 : *word++, now, top);
      }
    }
    open_[thread.index].keep({bottom + 1, static_cast<size_t>(top - bottom)}, times[count]);
  }

  [[gnu::noinline]] Range* play_other_end(const Thread& thread, uint32_t code, uint64_t word,
                                          uint64_t now, Range* top) {
    if (code == kStopSpan) {
      if (const auto start = spans_.stop(thread, word, now)) {
        consumer_.span(*start->thread, start->event(), {std::max(now, start->ns), false});
      }
      return top;
    }
    if (word >= static_cast<size_t>(top - stack_.data())) {
      trace_.add_notice(Notice::kStreamDamaged, 1, "the trace ends ranges that it never began");
      return top;
    }
    Range* buried = top - word;
    consumer_.end(thread, *buried, {now, false}, depth_of(buried));
    std::move(buried + 1, top + 1, buried);
    return top - 1;
  }

  [[gnu::noinline]] const uint64_t* play_other_shape(const Thread& thread, const Label& label,
                                                     const uint64_t* word, uint64_t now,
                                                     const Timebase& timebase) {
    if (label.shape == Shape::kMark) {
      consumer_.mark(thread, {&label, word, now});
    } else if (label.shape == Shape::kCounter) {
      consumer_.counter(thread, {&label, word, now});
    } else if (label.shape == Shape::kInterval) {
      const uint64_t start = timebase.to_ns(*word++);
      const uint64_t end = timebase.to_ns(*word++);
      consumer_.span(thread, {&label, word, start}, {std::max(start, end), false});
    } else {
      const uint64_t key = *word++;
      const Event event{&label, word, now};
      if (const auto stop = spans_.start(thread, key, event)) {
        consumer_.span(thread, event, {std::max(*stop, now), false});
      }
    }
    return word + label.arg_count;
  }

  void finish() {
    for (const Thread& thread : trace_.threads) {
      const OpenRanges& open = open_[thread.index];
      const uint64_t end = std::max(thread.process->end_ns, open.last_ns());
      Range* top = load(open.ranges(), 0);
      top->self_ns += end - open.last_ns();
      for (; top != stack_.data(); --top) consumer_.end(thread, *top, {end, true}, depth_of(top));
    }
    for (const auto& [key, start] : spans_.unstopped()) {
      consumer_.span(*start.thread, start.event(),
                     {std::max(start.thread->process->end_ns, start.ns), true});
    }
    // In a damaged trace, a stop with no start is not the program's fault.
    if (spans_.stray_stops() != 0 && trace_.is_complete()) {
      trace_.add_notice(Notice::kUnknownStop, spans_.stray_stops());
    }
  }

  Trace& trace_;
  Type& consumer_;
  std::vector<OpenRanges> open_;  // by thread
  std::vector<Range> stack_;
  std::vector<uint64_t> times_;
  SpanMatcher spans_;
};

template <Consumer Type>
void replay(Trace& trace, Type& consumer, Progress progress = {}) {
  Replay<Type>(trace, consumer).run(std::move(progress));
}

}  // namespace furrow::trace
