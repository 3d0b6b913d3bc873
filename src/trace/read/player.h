// Turns excerpts into calls to a consumer. Memory follows what is open, not how long the trace is.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "trace/read/excerpt.h"
#include "trace/read/open_events.h"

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

// A range that is open at the end of a share gets `suspend` and not `end`, innermost first. The
// next share begins it again, with its true start and with no self time yet.
template <typename Type>
concept ShareConsumer =
    Consumer<Type> && requires(Type& consumer, const Thread& thread, const Range& range) {
      consumer.suspend(thread, range);
    };

// A template, so that the consumer is inlined into the loop over events.
template <Consumer Type>
class Player {
 public:
  Player(const Filter& filter, Type& consumer) : window_(filter.window), consumer_(consumer) {}

  void play(const Excerpt& excerpt) {
    const Thread& thread = *excerpt.thread;
    for (const Label& label : excerpt.labels) label.memo = nullptr;
    // For consumers that merge threads: in a pass, no later excerpt has an earlier event.
    if constexpr (requires { consumer_.reach(uint64_t{}); }) consumer_.reach(excerpt.first_ns);
    consumer_.next_chunk(thread);
    if (excerpt.has_nested) play_nested(excerpt, open_[thread.index]);
    for (const auto& [code, words, ns] : excerpt.aside) {
      if (code == kStopSpan) {
        stop_span(thread, *words, ns);
      } else {
        play_other_shape(thread, excerpt.labels[code - kFirstLabel], words, ns, *excerpt.timebase);
      }
    }
  }

  // Ends the ranges that are still open, at the end of their process or of the user's window.
  void end_ranges(const Trace& trace) {
    for (const auto& [index, open] : open_) {
      const Thread& thread = trace.threads[index];
      if (open.ranges().empty()) continue;
      consumer_.next_chunk(thread);
      const uint64_t end = window_.clamp(std::max(thread.process->end_ns, open.last_ns()));
      const Ending ending{end, thread.chunks.back().last_ns < window_.to_ns};
      Range* top = load(open.ranges(), 0);
      top->self_ns += end - std::min(end, open.last_ns());
      for (; top != stack_.data(); --top) consumer_.end(thread, *top, ending, depth_of(top));
    }
  }

  void suspend_ranges(const Trace& trace) {
    for (const auto& [index, open] : open_) {
      if (!open.ranges().empty()) consumer_.next_chunk(trace.threads[index]);
      for (size_t depth = open.ranges().size(); depth > 0; --depth) {
        consumer_.suspend(trace.threads[index], open.ranges()[depth - 1]);
      }
    }
  }

  // Takes over the halves of spans that earlier shares could not match.
  void adopt_spans(SpanMatcher earlier) {
    spans_.adopt(std::move(earlier), [this](const SpanMatcher::Start& start, uint64_t stop) {
      give_span(*start.thread, start.event(), {stop, false});
    });
  }

  SpanMatcher leave_spans() { return std::move(spans_); }

  void end_spans() {
    for (const auto& [key, start] : spans_.unstopped()) {
      give_span(*start.thread, start.event(), {start.thread->process->end_ns, true});
    }
  }

  [[nodiscard]] const SpanMatcher& spans() const { return spans_; }

  // As the thread's latest excerpt left them, outermost first.
  [[nodiscard]] std::span<const Range> open_ranges(const Thread& thread) const {
    const auto found = open_.find(thread.index);
    return found == open_.end() ? std::span<const Range>() : found->second.ranges();
  }

  [[nodiscard]] Faults faults() const { return {{}, stray_ends_, spans_.stray_stops()}; }

 private:
  // stack_[0] lies below the outermost range, so that there is always an innermost one.
  Range* load(std::span<const Range> ranges, size_t max_depth) {
    stack_.resize(std::max({stack_.size(), ranges.size() + 1, max_depth + 1}));
    return &*std::ranges::copy(ranges, stack_.begin() + 1).out - 1;
  }

  size_t depth_of(const Range* range) const {
    return static_cast<size_t>(range - stack_.data()) - 1;
  }

  // Lines up the ranges that the thread was left with and those that the excerpt says are open.
  // They differ only at the start of a share, and after a lost chunk.
  Range* resume(const Excerpt& excerpt, const OpenRanges& open) {
    const Thread& thread = *excerpt.thread;
    const std::vector<Range>& carried = excerpt.carried;
    Range* top = load(open.ranges(), carried.size() + excerpt.codes.size());
    size_t same = 0;
    for (; same < std::min(open.ranges().size(), carried.size()); ++same) {
      if (!carried[same].is_same_as(open.ranges()[same])) break;
    }
    for (; top != &stack_[same]; --top) {
      consumer_.end(thread, *top, {open.last_ns(), true}, depth_of(top));
    }
    if (same == carried.size() && same == open.ranges().size()) {
      top->self_ns += std::max(excerpt.times[0], open.last_ns()) - open.last_ns();
    }
    for (; same < carried.size(); ++same) {
      *++top = carried[same];
      consumer_.begin(thread, *top, same == 0 ? nullptr : top - 1);
    }
    return top;
  }

  [[gnu::noinline]] void play_nested(const Excerpt& excerpt, OpenRanges& open) {
    const Thread& thread = *excerpt.thread;
    Range* top = resume(excerpt, open);
    const Range* const bottom = stack_.data();
    const Label* const labels = excerpt.labels.data();
    const uint64_t* word = excerpt.words;
    const uint32_t* const codes = excerpt.codes.data();
    const uint64_t* const times = excerpt.times.data();
    const size_t count = excerpt.codes.size();

    for (size_t at = 0; at < count; ++at) {
      const uint32_t code = codes[at];
      const uint64_t now = times[at + 1];
      top->self_ns += now - times[at];
      if (code >= kFirstLabel) {
        const Label& label = labels[code - kFirstLabel];
        if (label.shape != Shape::kRange) [[unlikely]] {
          word = label.shape == Shape::kResult
                     ? set_result(word, top)
                     : play_other_shape(thread, label, word, now, *excerpt.timebase);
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
    top->self_ns += excerpt.last_ns - times[count];
    open.keep({bottom + 1, static_cast<size_t>(top - bottom)}, excerpt.last_ns);
  }

  [[gnu::noinline]] Range* play_other_end(const Thread& thread, uint32_t code, uint64_t word,
                                          uint64_t now, Range* top) {
    if (code == kStopSpan) {
      stop_span(thread, word, now);
      return top;
    }
    if (word >= static_cast<size_t>(top - stack_.data())) {
      ++stray_ends_;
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
      give_span(thread, {&label, word, start}, {end, false});
    } else {
      const uint64_t key = *word++;
      const Event event{&label, word, now};
      if (const auto stop = spans_.start(thread, key, event))
        give_span(thread, event, {*stop, false});
    }
    return word + label.arg_count;
  }

  [[gnu::noinline]] const uint64_t* set_result(const uint64_t* word, const Range* top) {
    if (word[0] < static_cast<size_t>(top - stack_.data())) {
      const Range& range = *(top - word[0]);
      // The arguments lie in the reader's own buffers.
      if (range.label->has_result)
        const_cast<uint64_t*>(range.args)[range.label->arg_count - 1] = word[1];
    }
    return word + 2;
  }

  void stop_span(const Thread& thread, uint64_t key, uint64_t now) {
    if (const auto start = spans_.stop(thread, key, now)) {
      give_span(*start->thread, start->event(), {now, false});
    }
  }

  void give_span(const Thread& thread, Event event, Ending ending) {
    ending.ns = std::max(ending.ns, event.start_ns);
    if (event.label->is_hidden || event.start_ns >= window_.to_ns || ending.ns < window_.from_ns) {
      return;
    }
    event.start_ns = window_.clamp(event.start_ns);
    consumer_.span(thread, event, {window_.clamp(ending.ns), ending.unfinished});
  }

  Window window_;
  Type& consumer_;
  std::map<size_t, OpenRanges> open_;  // by thread
  std::vector<Range> stack_;
  SpanMatcher spans_;
  uint64_t stray_ends_ = 0;
};

}  // namespace furrow::trace
