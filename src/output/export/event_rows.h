// What the formats with one row of text for each event share.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "output/args_json.h"
#include "output/text_sink.h"
#include "output/whole_events.h"
#include "trace/read/mpi_marks.h"
#include "trace/read/replay.h"

namespace furrow::output {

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

// `Format` has `fixed(thread, label)`, which is called once for many events, `write(row)` and
// `kQuote`.
template <typename Format>
class EventRows : public WholeEvents<EventRows<Format>> {
 public:
  explicit EventRows(Format& format) : format_(format) {}

  void next_chunk(const trace::Thread& /*thread*/) { prepared_.clear(); }

  void add(const trace::Thread& thread, const trace::Event& event, trace::Ending ending,
           std::optional<size_t> depth, uint64_t self_ns) {
    const Prepared& prepared = prepare(thread, *event.label);
    args_.clear();
    if (!prepared.args.is_empty()) prepared.args.append(args_, event.args, ending.unfinished);
    format_.write({thread, event, ending, prepared.fixed, args_, depth, self_ns, prepared.mpi});
  }

 private:
  // What is made once for all events of a label.
  struct Prepared {
    std::string fixed;
    ArgsJson args;
    trace::MpiMark mpi;
  };

  // A label's memo is its position in `prepared_`, from 1. A range that outlives its chunk has a
  // copy of its label, with a stale memo, so the entry there is checked to be this label's.
  const Prepared& prepare(const trace::Thread& thread, const trace::Label& label) {
    const auto at = reinterpret_cast<size_t>(label.memo) - 1;
    if (at < prepared_.size() && prepared_[at].first == &label && label.shape != Shape::kSpan)
      return prepared_[at].second;
    Prepared made{format_.fixed(thread, label), ArgsJson(label, Format::kQuote),
                  trace::MpiMark(label)};
    if (label.shape == Shape::kSpan) return spare_.emplace(std::move(made));
    prepared_.emplace_back(&label, std::move(made));
    label.memo = reinterpret_cast<void*>(prepared_.size());
    return prepared_.back().second;
  }

  Format& format_;
  std::deque<std::pair<const trace::Label*, Prepared>> prepared_;
  std::optional<Prepared> spare_;  // for spans, whose labels come and go
  std::string args_;
};

template <typename Format>
void write_rows(trace::Trace& trace, Format& format, const trace::Progress& progress) {
  EventRows rows(format);
  trace::replay(trace, rows, progress);
}

}  // namespace furrow::output
