#include "trace/read/excerpt.h"

#include <algorithm>
#include <array>
#include <optional>

namespace furrow::trace {

// Goes through a chunk event by event. Only chunks at a window's edge or with hidden labels need
// it.
class Excerpt::EventFilter {
 public:
  EventFilter(Excerpt& excerpt, Window window, Window span_window)
      : out_(excerpt), window_(window), span_window_(span_window), open_(excerpt.carried) {}

  void run() {
    out_.kept_codes_.clear();
    out_.kept_words_.clear();
    const uint64_t* word = out_.words;
    size_t at = 0;
    const auto advance_until = [&](uint64_t end_ns, bool keep) {
      for (; at < out_.codes.size() && out_.times[at + 1] < end_ns; ++at) {
        word += filter_event(out_.codes[at], word, out_.times[at + 1], keep);
      }
    };

    advance_until(window_.from_ns, false);
    out_.times[0] = out_.times[at];
    out_.carried.clear();
    std::ranges::copy_if(open_, std::back_inserter(out_.carried), is_shown);
    advance_until(window_.to_ns, true);
    out_.last_ns = out_.times[at];
    advance_until(span_window_.to_ns, false);

    out_.codes = out_.kept_codes_;
    out_.words = out_.kept_words_.data();
    out_.times.resize(out_.codes.size() + 1);
  }

 private:
  static bool is_shown(const Range& range) { return !range.label->is_hidden; }

  void emit(uint32_t code, std::span<const uint64_t> its_words, uint64_t ns) {
    out_.kept_codes_.push_back(code);
    out_.kept_words_.insert(out_.kept_words_.end(), its_words.begin(), its_words.end());
    out_.times[out_.kept_codes_.size()] = ns;
  }

  // Returns how many words the event has.
  size_t filter_event(uint32_t code, const uint64_t* word, uint64_t ns, bool keep) {
    if (code == kEndInnermost || code == kEndBuried) {
      filter_end(code == kEndBuried ? *word : 0, ns, keep);
      return code == kEndBuried ? 1 : 0;
    }
    const Label* label = code == kStopSpan ? nullptr : &out_.labels[code - kFirstLabel];
    const size_t count = label == nullptr ? 1 : leading_words(label->shape) + label->arg_count;
    if (label == nullptr || leading_words(label->shape) != 0) {
      // Even a hidden start is passed on, so that its stop is no stray.
      if (!span_window_.holds(ns)) return count;
      keep ? emit(code, {word, count}, ns) : out_.aside.push_back({code, word, ns});
      return count;
    }
    if (label->shape == Shape::kResult) {
      if (const auto shown = shown_inside(word[0]); keep && shown)
        emit(code, std::array{*shown, word[1]}, ns);
      return count;
    }
    if (label->shape == Shape::kRange) open_.push_back({{label, word, ns}});
    if (keep && !label->is_hidden) emit(code, {word, count}, ns);
    return count;
  }

  // Of the range that has so many inside it. Nothing if it is hidden itself.
  [[nodiscard]] std::optional<uint64_t> shown_inside(uint64_t inside) const {
    if (inside >= open_.size()) return std::nullopt;
    const auto range = open_.end() - 1 - static_cast<ptrdiff_t>(inside);
    if (!is_shown(*range)) return std::nullopt;
    return std::count_if(range + 1, open_.end(), is_shown);
  }

  void filter_end(uint64_t inside, uint64_t ns, bool keep) {
    if (inside >= open_.size()) {
      if (keep) emit(kEndBuried, {&inside, 1}, ns);  // for the player to report
      return;
    }
    if (const auto shown = shown_inside(inside); keep && shown) {
      *shown == 0 ? emit(kEndInnermost, {}, ns) : emit(kEndBuried, {&*shown, 1}, ns);
    }
    open_.erase(open_.end() - 1 - static_cast<ptrdiff_t>(inside));
  }

  Excerpt& out_;
  Window window_;
  Window span_window_;
  std::vector<Range> open_;
};

void Excerpt::take(EventChunk& chunk, const Trace& trace, const Thread& of, const Share& share,
                   bool spans_only) {
  const Filter& filter = trace.filter;
  thread = &of;
  timebase = &trace.streams[of.process->stream].timebase;
  labels = chunk.labels;
  codes = chunk.codes;
  words = chunk.words.data();
  timebase->convert(chunk.first, chunk.deltas, times);
  first_ns = times.front();
  last_ns = times.back();
  aside.clear();
  carried.clear();
  for (const EventChunk::Carried& range : chunk.carried) {
    carried.push_back({{&labels[range.label], chunk.carried_args.data() + range.first_arg,
                        timebase->to_ns(range.start)}});
  }

  const bool keeps_thread = filter.keeps(of);
  bool hides_any = !keeps_thread;
  if (!keeps_thread || filter.chooses_names()) {
    for (Label& label : chunk.labels) {
      label.is_hidden = !keeps_thread || !filter.keeps(label.operation->domain, label.name);
      hides_any |= label.is_hidden;
    }
  }
  has_nested = !spans_only;
  const Window window = has_nested ? share.window : Window{0, 0};
  if (hides_any || !window.holds(times.front()) || !window.holds(times.back()) ||
      (!share.has_spans && chunk.may_have_spans)) {
    EventFilter(*this, window, share.span_window()).run();
  }

  const bool reaches_back = share.window.from_ns < filter.window.from_ns;
  const uint64_t cut_ns = reaches_back ? trace.kept_from_ns : filter.window.from_ns;
  times[0] = std::max(times[0], cut_ns);
  last_ns = std::max(last_ns, times[0]);
  for (Range& range : carried) range.start_ns = std::max(range.start_ns, cut_ns);
}

}  // namespace furrow::trace
