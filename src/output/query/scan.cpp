#include "output/query/scan.h"

#include <functional>

#include "output/query/chunk_pruner.h"
#include "output/whole_events.h"
#include "trace/read/player.h"

namespace furrow::query {

// Copies the wanted events into a batch.
class RowMaker : public output::WholeEvents<RowMaker> {
 public:
  explicit RowMaker(const Wanted& wanted) : wanted_(wanted) {}

  void aim_at(Batch& batch, std::span<const trace::Label> labels) {
    batch_ = &batch;
    labels_ = labels;
    copies_.assign(labels.size(), std::nullopt);
  }

  void add(const trace::Thread& thread, const trace::Event& event, trace::Ending ending,
           std::optional<size_t> depth, uint64_t self_ns) {
    if (!wanted_.has(event, ending.ns)) return;
    const RowLabel* of = copy_of(thread, *event.label);
    if (of == nullptr) return;
    batch_->rows.push_back({of, event.start_ns, ending.ns, self_ns, batch_->words.size(),
                            depth ? static_cast<int32_t>(*depth) : Row::kNoDepth,
                            ending.unfinished});
    batch_->words.insert(batch_->words.end(), event.args, event.args + event.label->arg_count);
  }

 private:
  // Null if it is not wanted.
  const RowLabel* copy_label(const trace::Thread& thread, const trace::Label& label) {
    if (!wanted_.has(thread) || !wanted_.has(label)) return nullptr;
    batch_->labels.push_back({label, &thread});
    return &batch_->labels.back();
  }

  // Events from earlier chunks come with labels of their own.
  const RowLabel* copy_of(const trace::Thread& thread, const trace::Label& label) {
    const std::less<> is_before;
    if (is_before(&label, labels_.data()) || !is_before(&label, labels_.data() + labels_.size()))
      return copy_label(thread, label);
    std::optional<const RowLabel*>& known = copies_[static_cast<size_t>(&label - labels_.data())];
    if (!known) known = copy_label(thread, label);
    return *known;
  }

  const Wanted& wanted_;
  Batch* batch_ = nullptr;
  std::span<const trace::Label> labels_;
  std::vector<std::optional<const RowLabel*>> copies_;  // by label
};

class Scan::Reading {
 public:
  Reading(Source& source, Wanted wanted, bool needs_self)
      : source_(source),
        wanted_(std::move(wanted)),
        pruner_(source.trace, wanted_, needs_self, reader_) {}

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
    if (pruner_.needs_events(thread, chunk, player_.open_ranges(thread))) return Need::kAll;
    has_skipped_ = true;
    return pruner_.needs_spans(thread, chunk, player_.spans()) ? Need::kSpans : Need::kNothing;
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
  ChunkPruner pruner_;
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
