// What `furrow summary` writes.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "analysis/summary/functions.h"
#include "output/json_writer.h"

namespace furrow::output {

struct FunctionOrder {
  std::string_view name;
  uint64_t (*weight)(const analysis::FunctionTable::Row&);
};

inline constexpr auto kFunctionOrders = std::to_array<FunctionOrder>({
    {"self", [](const analysis::FunctionTable::Row& row) { return row.self.cpu_ns(); }},
    {"total", [](const analysis::FunctionTable::Row& row) { return row.total.cpu_ns(); }},
    {"blocked", [](const analysis::FunctionTable::Row& row) { return row.total.blocked_ns(); }},
});

struct FunctionView {
  // Text and CSV are then of the functions alone, and JSON has all that is known of them.
  bool is_wanted = false;
  FunctionOrder order = kFunctionOrders[0];
  std::vector<std::string> callers_of{};  // patterns; with none, the first few rows
};

struct SummaryReport {
  // The rows that the filter of names keeps, in the view's order.
  [[nodiscard]] std::vector<const analysis::FunctionTable::Row*> rows_of(
      const analysis::FunctionTable& table) const;
  [[nodiscard]] bool keeps(const analysis::FunctionTable::Row& row) const;
  // The lines or waits of those rows.
  template <typename Item>
  [[nodiscard]] std::vector<const Item*> kept_of(const analysis::FunctionTable& table,
                                                 const std::vector<Item>& items) const {
    std::vector<const Item*> kept;
    for (const Item& item : items) {
      if (keeps(table.rows[item.row])) kept.push_back(&item);
    }
    return kept;
  }
  [[nodiscard]] ptrdiff_t top() const {
    return static_cast<ptrdiff_t>(std::min<size_t>(ranges.options.top, PTRDIFF_MAX));
  }

  const trace::Trace& trace;
  const analysis::Summary& ranges;  // its options hold for the functions too
  const analysis::FunctionSummary& functions;
  FunctionView view{};
  std::span<const analysis::Summary> device_time{};  // other groupings, with which the text opens
};

void write_summary_text(const SummaryReport& report, Output& output);
void write_summary_csv(const SummaryReport& report, Output& output);
void write_summary_json(const SummaryReport& report, Output& output);

inline constexpr std::array kSummaryFormats = {
    Format{"text", write_summary_text},
    Format{"csv", write_summary_csv},
    Format{"json", write_summary_json},
};

// The parts of those that tell of samples.
std::string samples_phrase(const SummaryReport& report);  // "512 samples from 3 threads"
void write_functions_text(const SummaryReport& report, Output& output);
void write_functions_briefly(const SummaryReport& report, Output& output);
void write_functions_csv(const SummaryReport& report, Output& output);
void add_functions(JsonWriter& json, const SummaryReport& report);

// What the parts share.
std::string percent_of(uint64_t part, uint64_t whole);
std::string owner_title(const trace::Thread& thread, analysis::Grouping by);
void add_owner(JsonWriter& json, analysis::Grouping by, const trace::Thread& thread);
// Each with a comma before it. There are none without a grouping of threads.
std::string owner_headings(const trace::Trace& trace, analysis::Grouping by);
std::string owner_columns(const trace::Trace& trace, analysis::Grouping by,
                          const trace::Thread* thread);

}  // namespace furrow::output
