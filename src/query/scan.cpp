#include "query/scan.h"

#include <functional>

#include "query/chooser.h"
#include "trace/player.h"

namespace furrow::query {

// Copies the wanted events into a batch.
class RowMaker {
 public:
  explicit RowMaker(const Wanted& wanted) : wanted_(wanted) {}

  void aim_at(Batch& batch, std::span<const trace::Label> labels) {
    batch_ = &batch;
    labels_ = labels;
    sorts_.assign(labels.size(), std::nullopt);
  }

  void next_chunk(const trace::Thread& /*thread*/) {}
  void begin(const trace::Thread& /*thread*/, trace::Range& /*range*/,
             const trace::Range* /*parent*/) {}
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t depth) {
    add(thread, range, ending, range.self_ns, static_cast<int32_t>(depth));
  }
  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
    add(thread, event, ending, ending.ns - event.start_ns, Row::kNoDepth);
  }
  void mark(const trace::Thread& thread, const trace::Event& event) {
    span(thread, event, {event.start_ns, false});
  }
  void counter(const trace::Thread& thread, const trace::Event& event) { mark(thread, event); }

 private:
  // Null if it is not wanted.
  const Sort* make_sort(const trace::Thread& thread, const trace::Label& label) {
    if (!wanted_.has(thread) || !wanted_.has(label)) return nullptr;
    batch_->sorts.push_back({label, &thread});
    return &batch_->sorts.back();
  }

  // Events from earlier chunks come with labels of their own.
  const Sort* sort_of(const trace::Thread& thread, const trace::Label& label) {
    const std::less<> is_before;
    if (is_before(&label, labels_.data()) || !is_before(&label, labels_.data() + labels_.size()))
      return make_sort(thread, label);
    std::optional<const Sort*>& known = sorts_[static_cast<size_t>(&label - labels_.data())];
    if (!known) known = make_sort(thread, label);
    return *known;
  }

  void add(const trace::Thread& thread, const trace::Event& event, trace::Ending ending,
           uint64_t self_ns, int32_t depth) {
    if (!wanted_.has(event, ending.ns)) return;
    const Sort* sort = sort_of(thread, *event.label);
    if (sort == nullptr) return;
    batch_->rows.push_back(
        {sort, event.start_ns, ending.ns, self_ns, batch_->words.size(), depth, ending.unfinished});
    batch_->words.insert(batch_->words.end(), event.args, event.args + event.label->arg_count);
  }

  const Wanted& wanted_;
  Batch* batch_ = nullptr;
  std::span<const trace::Label> labels_;
  std::vector<std::optional<const Sort*>> sorts_;  // by label
};

class Scan::Reading {
 public:
  Reading(Source& source, Wanted wanted, bool needs_self)
      : source_(source),
        wanted_(std::move(wanted)),
        chooser_(source.trace, wanted_, needs_self, reader_) {}

  bool read_into(Batch& batch) {
    if (is_over_) return false;
    is_over_ = !reader_.next(std::bind_front(&Reading::choose, this));
    source_.faults.lost.insert(reader_.lost().begin() + lost_seen_, reader_.lost().end());
    lost_seen_ = std::ssize(reader_.lost());
    is_over_ ? finish(batch) : play(batch);
    return true;
  }

 private:
  using Need = trace::ShareReader::Need;

  Need choose(const trace::Thread& thread, const trace::ChunkEntry& chunk) {
    if (chooser_.needs_events(thread, chunk, player_.open_ranges(thread))) return Need::kAll;
    has_skipped_ = true;
    return chooser_.needs_spans(thread, chunk, player_.spans()) ? Need::kSpans : Need::kNothing;
  }

  void play(Batch& batch) {
    maker_.aim_at(batch, reader_.excerpt().labels);
    player_.play(reader_.excerpt());
    ++source_.chunks_decoded;
    if (source_.progress) source_.progress(reader_.progress());
  }

  void finish(Batch& batch) {
    maker_.aim_at(batch, {});
    player_.end_ranges(source_.trace);
    player_.end_spans();
    const trace::Faults seen = player_.faults();
    source_.faults.stray_ends = std::max(source_.faults.stray_ends, seen.stray_ends);
    if (!has_skipped_) source_.faults.stray_stops = seen.stray_stops;
  }

  Source& source_;
  Wanted wanted_;
  trace::Share share_ = trace::whole_share(source_.trace);
  trace::ShareReader reader_{source_.trace, share_, trace::ShareReader::Order::kByTime};
  Chooser chooser_;
  RowMaker maker_{wanted_};
  trace::Player<RowMaker> player_{source_.trace.filter, maker_};
  ptrdiff_t lost_seen_ = 0;
  bool has_skipped_ = false;
  bool is_over_ = false;
};

Scan::Scan(Source& source, Wanted wanted, bool needs_self)
    : reading_(std::make_unique<Reading>(source, std::move(wanted), needs_self)) {}

Scan::~Scan() = default;

bool Scan::read_into(Batch& batch) { return reading_->read_into(batch); }

}  // namespace furrow::query
