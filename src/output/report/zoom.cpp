#include "output/report/zoom.h"

#include <bit>
#include <map>

#include "analysis/reading.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "output/report/box_writer.h"
#include "output/report/nested_rows.h"
#include "trace/read/null_consumer.h"
#include "trace/read/replay.h"

namespace furrow::report {
namespace {

constexpr uint64_t kMostPixels = 32'768;
// These limits keep an answer quick. Zooming in further shows the detail that they left out.
constexpr uint64_t kMostPixelsOfAllRows = 1'000'000;
constexpr uint64_t kMostEventsRead = 16'000'000;
constexpr size_t kMostExtraNameBytes = 8'000'000;

// Takes the text before the first `separator` off `text`.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + separator.size()));
  return part;
}

uint64_t whole_number(std::string_view name, std::string_view text, uint64_t least, uint64_t most) {
  uint64_t number = 0;
  if (!read_number(text, number) || number < least || number > most) {
    throw Error("'{}' takes whole numbers from {} to {}", name, least, most);
  }
  return number;
}

std::vector<size_t> thread_numbers(std::string_view list, size_t thread_count) {
  std::vector<size_t> threads;
  if (thread_count == 0 && !list.empty()) throw Error("the timeline has no threads");
  // URLSearchParams escapes commas.
  const std::string_view comma = list.find(',') == std::string_view::npos ? "%2C" : ",";
  while (!list.empty()) {
    threads.push_back(whole_number("threads", take_until(list, comma), 0, thread_count - 1));
  }
  std::ranges::sort(threads);
  threads.erase(std::ranges::unique(threads).begin(), threads.end());
  return threads;
}

// Crossing ranges are passed over, like spans: the timeline has them in its lanes.
class DetailReader : public trace::NullConsumer {
 public:
  // `last_ending` is that of the ranges that stay open, if no later event will end them.
  DetailReader(NestedRows& rows, std::optional<trace::Ending> last_ending)
      : rows_(rows), last_ending_(last_ending) {}

  void next_chunk(const trace::Thread& /*thread*/) { has_read_ = true; }
  void begin(const trace::Thread& /*thread*/, trace::Range& /*range*/,
             const trace::Range* /*parent*/) {
    rows_.begin();
  }
  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t depth) {
    rows_.end(range, ending, depth);
  }
  void suspend(const trace::Thread& /*thread*/, const trace::Range& range) {
    if (last_ending_) rows_.end(range, *last_ending_, rows_.open() - 1);
  }
  void mark(const trace::Thread& /*thread*/, const trace::Event& event) { rows_.mark(event); }
  void counter(const trace::Thread& thread, const trace::Event& event) { mark(thread, event); }

  [[nodiscard]] bool has_read() const { return has_read_; }

 private:
  NestedRows& rows_;
  std::optional<trace::Ending> last_ending_;
  bool has_read_ = false;
};

Layer read_detail(const trace::Trace& trace, const trace::Thread& thread, const Layer& overview,
                  trace::Window window, uint64_t resolution_ns) {
  const trace::Window& kept = trace.filter.window;
  const uint64_t last_ns = thread.chunks.back().last_ns;
  std::optional<trace::Ending> last_ending;
  if (last_ns < window.to_ns || window.to_ns == kept.to_ns) {
    last_ending = {kept.clamp(std::max(thread.process->end_ns, last_ns)), last_ns < kept.to_ns};
  }
  NestedRows rows({~size_t{0}, resolution_ns});
  rows.turn_to(thread);
  DetailReader reader(rows, last_ending);
  trace::replay_nested(trace, thread, window, reader);
  if (!reader.has_read() && trace.is_complete() && analysis::event_count(thread, window) != 0) {
    throw Error("the trace has changed since it was opened; start `furrow view` again");
  }
  Layer detail = rows.take();
  if (last_ending) return detail;

  // The window reaches past what is shown by the overview's resolution. So a shown range that is
  // still open is long enough to be a box of its own there.
  const Layer::Rows& known = overview.rows_of(thread.index);
  for (size_t row = Timeline::kFirstDepthRow; row < known.size(); ++row) {
    const auto open = std::ranges::lower_bound(known[row], window.to_ns, {}, &Box::end_ns);
    if (open != known[row].end() && open->count == 1 && open->start_ns < window.to_ns) {
      detail.add(detail.rows_of(thread.index), row, *open);
    }
  }
  return detail;
}

uint64_t resolution_for(const Zoom& zoom, const Timeline& timeline) {
  size_t rows = 1;
  for (const size_t thread : zoom.threads) {
    rows += RowCounts(timeline, *timeline.threads[thread]).all();
  }
  const uint64_t pixels = std::clamp<uint64_t>(kMostPixelsOfAllRows / rows, 1, zoom.pixels);
  return std::bit_floor((zoom.to_ns - zoom.from_ns) / pixels);
}

}  // namespace

Zoom parse_zoom(std::string_view query, size_t thread_count) {
  std::map<std::string_view, std::string_view> values;
  while (!query.empty()) {
    std::string_view value = take_until(query, "&");
    const std::string_view name = take_until(value, "=");
    values[name] = value;
  }
  const auto value_of = [&](std::string_view name) {
    if (!values.contains(name)) throw Error("'{}' is missing", name);
    return values[name];
  };
  Zoom zoom;
  zoom.from_ns = whole_number("from", value_of("from"), 0, kLargestNumber);
  zoom.to_ns = whole_number("to", value_of("to"), zoom.from_ns, kLargestNumber);
  zoom.pixels = whole_number("pixels", value_of("pixels"), 1, kMostPixels);
  zoom.threads = thread_numbers(value_of("threads"), thread_count);
  return zoom;
}

std::string boxes_of(const Zoom& zoom, const trace::Trace& trace, const Timeline& timeline,
                     const Names& names) {
  const trace::Window shown{trace.start_ns + zoom.from_ns, trace.start_ns + zoom.to_ns};
  const uint64_t resolution_ns = resolution_for(zoom, timeline);
  const Layer& overview = timeline.nested;
  const trace::Window read{trace.filter.window.clamp(shown.from_ns),
                           trace.filter.window.clamp(shown.to_ns + overview.resolution_ns() + 1)};

  std::vector<bool> is_read(zoom.threads.size());
  if (overview.resolution_ns() > resolution_ns && read.length() != 0) {
    uint64_t events_left = kMostEventsRead;
    for (size_t at = 0; at < zoom.threads.size(); ++at) {
      const trace::Thread& thread = *timeline.threads[zoom.threads[at]];
      if (thread.is_sampled) continue;
      const uint64_t events = analysis::event_count(thread, read);
      is_read[at] = events <= events_left;
      if (is_read[at]) events_left -= events;
    }
  }

  BoxWriter writer(trace, timeline, names, {shown, resolution_ns, kMostExtraNameBytes});
  work_in_order(zoom.threads.size(), [&](size_t at) -> InTurn {
    const size_t thread = zoom.threads[at];
    if (!is_read[at]) return [&, thread] { writer.add(thread, overview); };
    Layer detail = read_detail(trace, *timeline.threads[thread], overview, read, resolution_ns);
    return [&, thread, detail = std::move(detail)] { writer.add(thread, detail); };
  });
  return writer.bytes();
}

}  // namespace furrow::report
