#include "output/query/columns.h"

#include <fmt/core.h>

#include <bit>
#include <limits>

#include "analysis/device_work.h"
#include "common/model/domains.h"
#include "output/query/tables.h"
#include "output/whole_events.h"

namespace furrow::query {
namespace {

void give(sqlite3_context* out, std::integral auto number) {
  sqlite3_result_int64(out, static_cast<int64_t>(number));
}

// A row's text lasts only as long as its batch, so SQLite copies it.
void give(sqlite3_context* out, const std::string& text) {
  sqlite3_result_text(out, text.c_str(), -1, SQLITE_TRANSIENT);
}

template <typename Number>
void give(sqlite3_context* out, std::optional<Number> number) {
  if (number) give(out, *number);
}

template <typename Number>
std::optional<Number> only_if(bool is_present, Number number) {
  return is_present ? std::optional(number) : std::nullopt;
}

std::optional<int64_t> rank_of(const trace::Thread& thread) {
  return only_if<int64_t>(thread.process->rank.is_known(), thread.process->rank.number);
}

std::optional<int64_t> device_of(const trace::Thread& thread) {
  return only_if<int64_t>(thread.track.kind != trace::TrackKind::kThread, thread.track.device);
}

std::optional<int64_t> queue_of(const trace::Thread& thread) {
  return only_if(thread.track.kind == trace::TrackKind::kQueue,
                 static_cast<int64_t>(thread.track.queue));
}

void give_type(sqlite3_context* out, const Batch& /*batch*/, const Row& row) {
  sqlite3_result_text(out, output::type_of(row.of->label), -1, SQLITE_STATIC);
}

void give_kind(sqlite3_context* out, const Batch& /*batch*/, const Row& row) {
  const std::string_view kind = analysis::kind_of_work(row.of->label);
  if (!kind.empty())
    sqlite3_result_text(out, kind.data(), static_cast<int>(kind.size()), SQLITE_STATIC);
}

void give_correlation(sqlite3_context* out, const Batch& batch, const Row& row) {
  if (const uint64_t id = batch.event(row).correlation(); id != 0) give(out, id);
}

void give_args(sqlite3_context* out, const Batch& batch, const Row& row) {
  std::optional<output::ArgsJson>& json = row.of->args_json;
  if (!json) json.emplace(row.of->label);
  if (json->is_empty()) return;
  std::string text;
  json->append(text, batch.event(row).args, row.unfinished);
  if (!text.empty()) give(out, text);
}

void give_value(sqlite3_context* out, const Batch& batch, const Row& row) {
  const uint64_t word = batch.event(row).args[0];
  const ArgType type = row.of->label.operation->args[0].type;
  if (type == ArgType::kReal) {
    sqlite3_result_double(out, std::bit_cast<double>(word));
  } else if (type != ArgType::kSigned && word > uint64_t{std::numeric_limits<int64_t>::max()}) {
    sqlite3_result_double(out, static_cast<double>(word));
  } else {
    give(out, word);
  }
}

}  // namespace

#define FURROW_GIVE(value) \
  [](sqlite3_context* out, const Batch&, const Row& row) { give(out, value); }

std::vector<Column> columns_of(Table table) {
  using enum Key;
  std::vector<Column> columns = {
      {"type", "TEXT", kNone, give_type},
      {"domain", "TEXT", kDomain, FURROW_GIVE(row.of->label.operation->domain)},
      {"name", "TEXT", kName, FURROW_GIVE(row.of->label.name)},
      {"op", "TEXT", kNone, FURROW_GIVE(row.of->label.operation->op)},
      {"pid", "INTEGER", kPid, FURROW_GIVE(row.of->thread->process->pid)},
      {"tid", "INTEGER", kTid, FURROW_GIVE(row.of->thread->tid)},
      {"rank", "INTEGER", kRank, FURROW_GIVE(rank_of(*row.of->thread))},
      {"start_ns", "INTEGER", kStart, FURROW_GIVE(row.start_ns)},
      {"end_ns", "INTEGER", kEnd, FURROW_GIVE(row.end_ns)},
  };
  if (table == Table::kRanges) {
    columns.insert(columns.end(),
                   {
                       {"duration_ns", "INTEGER", kNone, FURROW_GIVE(row.end_ns - row.start_ns)},
                       {"self_ns", "INTEGER", kSelf, FURROW_GIVE(row.self_ns)},
                       {"depth", "INTEGER", kNone,
                        FURROW_GIVE(only_if(row.depth != Row::kNoDepth, row.depth))},
                       {"unfinished", "INTEGER", kNone, FURROW_GIVE(row.unfinished)},
                   });
  }
  if (table == Table::kCounters) columns.push_back({"value", "NUMERIC", kNone, give_value});
  columns.insert(columns.end(),
                 {
                     {"device", "INTEGER", kNone, FURROW_GIVE(device_of(*row.of->thread))},
                     {"queue", "INTEGER", kNone, FURROW_GIVE(queue_of(*row.of->thread))},
                     {"correlation", "INTEGER", kCorrelation, give_correlation},
                     {"args", "TEXT", kNone, give_args},
                 });
  if (table == Table::kRanges) columns.push_back({"kind_of_work", "TEXT HIDDEN", kNone, give_kind});
  return columns;
}

#undef FURROW_GIVE

void add_device_work(sqlite::Store& store) {
  store.run(fmt::format(
      "CREATE TEMP VIEW device_work AS SELECT domain, name, kind_of_work AS kind,"
      "  args ->> '{0}' AS {0}, coalesce(args ->> '{1}', args ->> '{0}') AS {1},"
      "  args ->> '{2}' AS \"{2}\","
      "  pid, tid, rank, start_ns, end_ns, duration_ns, device, queue, correlation, args"
      "  FROM ranges WHERE domain IN ('{3}', '{4}') AND kind_of_work IS NOT NULL",
      kOperatorTag, kOuterOperatorTag, kRangeTag, name_of(Domain::kKernel),
      name_of(Domain::kCopy)));
}

void add_threads(sqlite::Store& store, const trace::Trace& trace) {
  store.run(
      "CREATE TABLE threads (name TEXT, pid INTEGER, tid INTEGER, rank INTEGER,"
      " process TEXT, device INTEGER, queue INTEGER)");
  sqlite::Inserter rows(store, "threads", "name, pid, tid, rank, process, device, queue");
  for (const trace::Thread& thread : trace.threads) {
    if (!trace.filter.keeps(thread)) continue;
    rows.add(thread.name, thread.process->pid, thread.tid, rank_of(thread), thread.process->name(),
             device_of(thread), queue_of(thread));
  }
  rows.flush();
}

}  // namespace furrow::query
