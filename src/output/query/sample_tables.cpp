#include <fmt/format.h>

#include "analysis/summary/functions.h"
#include "analysis/thread_profile.h"
#include "base/lists.h"
#include "output/function_fields.h"
#include "output/query/tables.h"

namespace furrow::query {
namespace {

using analysis::CallTree;
using analysis::FunctionTable;

constexpr std::string_view kOwnerColumns = "pid INTEGER, tid INTEGER, rank INTEGER";

std::vector<std::string_view> function_columns() {
  return list_of<std::string_view>(output::kFunctionFields, &output::FunctionField::name);
}

template <typename Value>
std::optional<Value> unless_blank(const Value& value) {
  return value == Value() ? std::nullopt : std::optional(value);
}

std::optional<uint32_t> rank_number(const trace::Process& process) {
  return process.rank.is_known() ? std::optional(process.rank.number) : std::nullopt;
}

void fill_stacks(sqlite::Store& store, const CallTree& tree) {
  sqlite::Inserter rows(store, "stacks",
                        "stack, caller, function, module, file, line, language, layer, inlined");
  for (CallTree::NodeId node = 1; node < tree.nodes.size(); ++node) {
    const trace::Place& place = tree.place_of(node);
    rows.add(node, unless_blank(tree.nodes[node].parent), analysis::Function::at(place).name,
             unless_blank(place.module), unless_blank(place.file), unless_blank(place.line),
             name_of(place.language), name_of(place.layer), place.is_inlined);
  }
  rows.flush();
}

}  // namespace

void add_sample_tables(sqlite::Store& store) {
  // A temporary table moves to a file once it has outgrown SQLite's cache.
  store.run(fmt::format(
      "CREATE TEMP TABLE samples ({0}, start_ns INTEGER, end_ns INTEGER, duration_ns INTEGER,"
      "  state TEXT, stack INTEGER);"
      "CREATE INDEX samples_in_time ON samples (tid, end_ns);"
      "CREATE TABLE stacks (stack INTEGER PRIMARY KEY, caller INTEGER, function TEXT, module TEXT,"
      "  file TEXT, line INTEGER, language TEXT, layer TEXT, inlined INTEGER);"
      "CREATE TEMP VIEW frames AS WITH RECURSIVE path(stack, depth, frame) AS ("
      "    SELECT DISTINCT stack, 0, stack FROM samples UNION ALL"
      "    SELECT path.stack, depth + 1, caller FROM path JOIN stacks ON stacks.stack = frame"
      "    WHERE caller IS NOT NULL)"
      "  SELECT path.stack, depth, function, module, file, line, language, layer, inlined"
      "  FROM path JOIN stacks ON stacks.stack = frame;"
      "CREATE TABLE functions (name TEXT, module TEXT, language TEXT, layer TEXT, {1} INTEGER,"
      "  python_self_ns INTEGER);"
      "CREATE TABLE sampled_threads (name TEXT, {0}, process TEXT, cpu_ns INTEGER,"
      "  spinning_ns INTEGER, ready_ns INTEGER, blocked_ns INTEGER, idle INTEGER)",
      kOwnerColumns, fmt::join(function_columns(), " INTEGER, ")));
}

void fill_samples(sqlite::Store& store, trace::Trace& trace, const trace::Progress& /*progress*/) {
  sqlite::Inserter rows(store, "samples",
                        "pid, tid, rank, start_ns, end_ns, duration_ns, state, stack");
  CallTree tree;
  analysis::graft_samples(trace, tree, [&](const trace::Sample& sample, CallTree::NodeId node) {
    const trace::Process& process = *sample.thread->process;
    rows.add(process.pid, sample.thread->tid, rank_number(process), sample.start_ns(),
             sample.time_ns, sample.weight_ns, name_of(sample.state), unless_blank(node));
  });
  rows.flush();
  fill_stacks(store, tree);
}

void fill_functions(sqlite::Store& store, trace::Trace& trace,
                    const trace::Progress& /*progress*/) {
  const analysis::FunctionSummary summary = analysis::summarize_functions(trace);
  sqlite::Inserter rows(store, "functions",
                        fmt::format("name, module, language, layer, {}, python_self_ns",
                                    fmt::join(function_columns(), ", ")));
  for (const analysis::FunctionGroup& group : summary.groups) {
    for (const FunctionTable::Row& row : group.table.rows) {
      const analysis::Function& function = row.function;
      if (!analysis::keeps_function(trace.filter, function.name)) continue;
      const auto figure = [&](const output::FunctionField& field) { return field.of(row); };
      rows.add(function.name, unless_blank(function.module), name_of(function.language),
               name_of(function.layer), list_of<uint64_t>(output::kFunctionFields, figure),
               row.python_self_ns);
    }
  }
  rows.flush();

  sqlite::Inserter threads(
      store, "sampled_threads",
      "name, pid, tid, rank, process, cpu_ns, spinning_ns, ready_ns, blocked_ns, idle");
  for (const auto& [thread, times, is_idle] : summary.threads) {
    threads.add(thread->name, thread->process->pid, thread->tid, rank_number(*thread->process),
                thread->process->name(), times.cpu_ns(), times[trace::ThreadState::kSpinning],
                times[trace::ThreadState::kReady], times.blocked_ns(), is_idle);
  }
  threads.flush();
}

}  // namespace furrow::query
