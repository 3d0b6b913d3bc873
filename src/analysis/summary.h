#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/details.h"
#include "analysis/durations.h"
#include "trace/label.h"
#include "trace/pass.h"
#include "trace/trace.h"

namespace furrow::analysis {

enum class Grouping : uint8_t { kNone, kProcess, kThread };

struct SummaryOptions {
  Grouping by = Grouping::kNone;
  bool tree = false;        // one row for each path of names, and not for each name
  size_t top = ~size_t{0};  // how many rows of each table to keep
};

struct Name {
  const trace::OperationInfo* operation;  // of the first event with this name
  std::string text;
  std::string_view scope;
};

// All ranges, all marks or all values of a counter, of one name in one group.
struct Row {
  Durations durations;
  uint64_t self_ns = 0;
  uint64_t unfinished = 0;
  const Name* name = nullptr;
  std::unique_ptr<Details> details;  // null if there are none
  uint32_t depth = 0;                // in the tree
};

struct Table {
  std::vector<const Row*> rows;
  size_t all_rows = 0;  // with those beyond `top`
};

struct Group {
  const trace::Thread* thread = nullptr;  // one of its threads; null if there is no grouping
  // By self time. A tree is in pre-order, with siblings by total time.
  Table ranges;
  Table marks;           // by count
  Table counters;        // by count
  uint64_t self_ns = 0;  // of all rows
};

struct UnfinishedRange {
  const trace::Thread* thread;
  const Name* name;
  uint64_t duration_ns;
};

struct Summary {
  SummaryOptions options;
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

}  // namespace furrow::analysis
