#include "analysis/summary/overlaps.h"

#include <algorithm>

#include "analysis/arithmetic.h"
#include "analysis/reading.h"

namespace furrow::analysis {
namespace {

// The time that one row's ranges cover on one thread.
class Coverage {
 public:
  void add(trace::Window range) {
    sum_ns_ += range.length();
    if (windows_.size() >= 2 * joined_ + kLeastBatch) {
      join_overlapping(windows_);
      joined_ = windows_.size();
    }
    windows_.push_back(range);
  }

  uint64_t repeated_ns() { return sum_ns_ - join_overlapping(windows_); }

  size_t open = 0;  // nested ranges, of which only the outermost is added

 private:
  static constexpr size_t kLeastBatch = 64;

  std::vector<trace::Window> windows_;
  size_t joined_ = 0;
  uint64_t sum_ns_ = 0;
};

class CoverageReader : public trace::NullConsumer {
 public:
  CoverageReader(const std::unordered_set<uint64_t>& names, bool tree,
                 const Overlaps::RowOf& row_of)
      : names_(names), tree_(tree), row_of_(row_of) {}

  void begin(const trace::Thread& thread, trace::Range& range, const trace::Range* parent) {
    Coverage* coverage = tree_ && parent != nullptr ? nullptr : coverage_of(thread, *range.label);
    if (coverage != nullptr) ++coverage->open;
    range.memo = coverage;
  }

  static void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
                  size_t /*depth*/) {
    auto* coverage = static_cast<Coverage*>(range.memo);
    if (coverage != nullptr && --coverage->open == 0) coverage->add({range.start_ns, ending.ns});
  }

  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
    if (Coverage* coverage = coverage_of(thread, *event.label))
      coverage->add({event.start_ns, ending.ns});
  }

  void correct_rows() {
    for (auto& [key, coverage] : coverages_) {
      const uint64_t ns = coverage.repeated_ns();
      key.first->repeated_ns += ns;
      key.first->self_ns -= ns;  // which may wrap around until the earlier shares are added
    }
  }

 private:
  Coverage* coverage_of(const trace::Thread& thread, const trace::Label& label) {
    if (label.memo == nullptr) {
      const bool is_wanted =
          names_.contains(name_hash(label.operation->domain, label.scope(), label.name));
      Row* row = is_wanted ? row_of_(thread, label) : nullptr;
      label.memo = row == nullptr ? &unwanted_ : &coverages_[{row, &thread}];
    }
    return label.memo == &unwanted_ ? nullptr : static_cast<Coverage*>(label.memo);
  }

  const std::unordered_set<uint64_t>& names_;
  bool tree_;
  const Overlaps::RowOf& row_of_;
  std::map<std::pair<Row*, const trace::Thread*>, Coverage> coverages_;
  Coverage unwanted_;
};

}  // namespace

void Overlaps::note(const trace::Share& share, const Extents& extents, Nodes& nodes) {
  if (share.is_first) {
    *this = {};
    may_have_spans_ = std::ranges::any_of(share.threads, [](const trace::Thread* thread) {
      return std::ranges::any_of(thread->chunks, &trace::ChunkEntry::may_have_spans);
    });
  }
  if (!may_have_spans_) return;
  for (const auto& [thread, names] : extents) {
    for (const auto& [name, extent] : names) extents_[{name->hash(), thread}].widen(extent);
  }
  for (const Node& node : nodes.all()) {
    if (node.has_nested && node.depth == 0) nested_.insert(node.name->hash());
  }
}

void Overlaps::take_out(const trace::Trace& trace, const trace::Process& process, bool tree,
                        const RowOf& row_of) const {
  std::unordered_set<uint64_t> names;
  for (const auto& [key, extent] : extents_) {
    if (extent.may_overlap || nested_.contains(key.first)) names.insert(key.first);
  }
  if (names.empty()) return;

  CoverageReader coverages(names, tree, row_of);
  replay_process(trace, process, trace::ShareReader::Order::kByTime, coverages);
  coverages.correct_rows();
}

}  // namespace furrow::analysis
