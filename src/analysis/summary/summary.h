#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/durations.h"
#include "analysis/hash_index.h"
#include "analysis/summary/details.h"
#include "analysis/summary/parts.h"
#include "trace/cluster/rank_group.h"
#include "trace/format/label.h"
#include "trace/read/pass.h"
#include "trace/read/trace.h"

namespace furrow::analysis {

// From kRange on there is only the work of devices: under the innermost annotation or operator that
// it was launched in, or under its kind.
enum class Grouping : uint8_t { kNone, kProcess, kThread, kRank, kRange, kOperator, kKind };

constexpr bool is_of_device_work(Grouping by) { return by >= Grouping::kRange; }

// What such a grouping's titles are called. But for the kind, that is a tag.
constexpr std::string_view key_of(Grouping by) {
  if (by == Grouping::kKind) return "kind";
  return by == Grouping::kOperator ? kOperatorTag : kRangeTag;
}

struct SummaryOptions {
  Grouping by = Grouping::kNone;
  bool tree = false;        // one row for each path of names, and not for each name
  size_t top = ~size_t{0};  // how many rows of each table to keep
  bool parts = false;       // whether to fill Group::parts; not for a tree
};

// Never 0. Among a million names, two share one in about one trace of ten million.
inline uint64_t name_hash(std::string_view domain, std::string_view scope, std::string_view text) {
  const std::hash<std::string_view> hash;
  return HashIndex::combine(HashIndex::combine(hash(domain), hash(scope)), hash(text)) | 1;
}

struct Name {
  [[nodiscard]] uint64_t hash() const { return name_hash(operation->domain, scope, text); }

  const trace::OperationInfo* operation;  // of the first event with this name
  std::string text;
  std::string_view scope;
  const trace::Place* place = nullptr;  // as in a Label
};

// Of a time that each rank has spent. A tie goes to the lower rank.
struct Spread {
  uint64_t min_ns = 0;
  uint64_t max_ns = 0;
  uint64_t sum_ns = 0;
  uint32_t min_rank = 0;
  uint32_t max_rank = 0;
};

// Over the ranks that have the range at all.
struct OverRanks {
  uint32_t ranks = 0;
  Spread total;
  Spread self;

  [[nodiscard]] uint64_t mean_ns(const Spread& of) const { return (of.sum_ns + ranks / 2) / ranks; }
};

// All ranges, all marks or all values of a counter, of one name in one group.
struct Row {
  // The time in which a thread was in any of them, summed over threads.
  [[nodiscard]] uint64_t total_ns() const { return durations.total() - repeated_ns; }

  Durations durations;
  uint64_t self_ns = 0;
  uint64_t repeated_ns = 0;  // what `durations` has more than once, where ranges nest or overlap
  uint64_t unfinished = 0;
  const Name* name = nullptr;
  std::unique_ptr<Details> details;       // null if there are none
  std::unique_ptr<OverRanks> over_ranks;  // only for the ranges of ranks, and with no grouping
  uint32_t depth = 0;                     // in the tree
  uint32_t threads = 0;                   // or devices' tracks, that have such a range
};

struct Table {
  std::vector<const Row*> rows;
  size_t all_rows = 0;  // with those beyond `top`
  uint64_t events = 0;  // in all rows
};

struct Group {
  const trace::Thread* thread = nullptr;  // one of its threads; null with no grouping by threads
  std::string title;                      // of device work; empty if it was launched outside all
  // By self time. A tree is in pre-order, with siblings by total time.
  Table ranges;
  Table marks;              // by count
  Table counters;           // by count
  uint64_t self_ns = 0;     // of all rows
  std::vector<Part> parts;  // of the ranges, with those beyond `top`
};

struct UnfinishedRange {
  const trace::Thread* thread;
  const Name* name;
  uint64_t duration_ns;
};

struct Summary {
  // The fraction of the run that the row's threads spent in it, on average.
  [[nodiscard]] double share_of(const Row& row) const;

  SummaryOptions options;
  uint64_t run_ns = 0;  // as far as the filter keeps it
  std::vector<Group> groups;
  uint64_t range_count = 0;
  uint64_t mark_count = 0;
  uint64_t counter_value_count = 0;
  uint64_t unfinished_count = 0;
  std::vector<UnfinishedRange> unfinished;  // the first threads' innermost ones, innermost first

  // What the pointers above point to.
  std::shared_ptr<const void> storage;
};

// For running beside other passes. `result` is set when it finishes.
trace::Pass summary_pass(const trace::Trace& trace, const SummaryOptions& options, Summary& result);

Summary summarize(trace::Trace& trace, const SummaryOptions& options,
                  const trace::Progress& progress = {});

// All the readers that opened the trace together call this. The first gets the summary that one
// process would have made, and the rest get an empty one.
Summary summarize(cluster::RankGroup& readers, trace::Trace& trace, const SummaryOptions& options,
                  const trace::Progress& progress = {});

// The same for several options, in one reading.
std::vector<Summary> summarize_each(cluster::RankGroup& readers, trace::Trace& trace,
                                    const std::vector<SummaryOptions>& options,
                                    const trace::Progress& progress = {});

}  // namespace furrow::analysis
