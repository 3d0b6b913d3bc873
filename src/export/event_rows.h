// What the formats with one row of text for each event share.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "export/args_json.h"
#include "export/text_sink.h"
#include "trace/mpi_marks.h"
#include "trace/replay.h"

namespace furrow::exporting {

struct EventRow {
  const trace::Thread& thread;
  const trace::Event& event;
  trace::Ending ending;
  std::string_view fixed;  // what the format made of its label and thread
  std::string_view args;   // a JSON object, or ""
  std::optional<size_t> depth;
  uint64_t self_ns;
  const trace::MpiMark& mpi;
};

inline std::string_view type_of(const trace::Label& label) {
  if (label.shape == Shape::kMark) return "mark";
  return label.shape == Shape::kCounter ? "counter" : "range";
}

// `Format` has `fixed(thread, label)`, which is called once for many events, `write(row)` and
// `kQuote`.
template <typename Format>
class EventRows {
 public:
  explicit EventRows(Format& format) : format_(format) {}

  void next_chunk(const trace::Thread& /*thread*/) { known_.clear(); }
  void begin(const trace::Thread& /*thread*/, trace::Range& /*range*/,
             const trace::Range* /*parent*/) {}
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t depth) {
    write(thread, range, ending, depth, range.self_ns);
  }
  void span(const trace::Thread& thread, const trace::Event& span, trace::Ending ending) {
    write(thread, span, ending, std::nullopt, ending.ns - span.start_ns);
  }
  void mark(const trace::Thread& thread, const trace::Event& mark) {
    write(thread, mark, {mark.start_ns}, std::nullopt, 0);
  }
  void counter(const trace::Thread& thread, const trace::Event& sample) { mark(thread, sample); }

 private:
  struct Known {
    std::string fixed;
    ArgsJson args;
    trace::MpiMark mpi;
  };

  void write(const trace::Thread& thread, const trace::Event& event, trace::Ending ending,
             std::optional<size_t> depth, uint64_t self_ns) {
    const Known& known = known_of(thread, *event.label);
    args_.clear();
    if (!known.args.is_empty()) known.args.append(args_, event.args, ending.unfinished);
    format_.write({thread, event, ending, known.fixed, args_, depth, self_ns, known.mpi});
  }

  // A label that outlives its chunk is a copy, whose memo is stale. So the memo is a place in
  // `known_`, which must then be found to be this label's.
  const Known& known_of(const trace::Thread& thread, const trace::Label& label) {
    const auto at = reinterpret_cast<size_t>(label.memo) - 1;
    if (at < known_.size() && known_[at].first == &label && label.shape != Shape::kSpan)
      return known_[at].second;
    Known made{format_.fixed(thread, label), ArgsJson(label, Format::kQuote),
               trace::MpiMark(label)};
    if (label.shape == Shape::kSpan) return spare_.emplace(std::move(made));
    known_.emplace_back(&label, std::move(made));
    label.memo = reinterpret_cast<void*>(known_.size());
    return known_.back().second;
  }

  Format& format_;
  std::deque<std::pair<const trace::Label*, Known>> known_;
  std::optional<Known> spare_;  // for spans, whose labels come and go
  std::string args_;
};

template <typename Format>
void write_rows(trace::Trace& trace, Format& format, const trace::Progress& progress) {
  EventRows rows(format);
  trace::replay(trace, rows, progress);
}

}  // namespace furrow::exporting
