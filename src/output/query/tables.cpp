#include "output/query/tables.h"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "output/query/join_index.h"

namespace furrow::query {
namespace {

constexpr std::array<std::string_view, 3> kTableNames = {"ranges", "marks",
                                                         "counters"};  // by Table

// One way to read a table that SQLite has asked about.
struct Plan {
  std::vector<Condition> conditions;  // with no values yet
  std::vector<bool> is_list;
  bool needs_self = false;
  JoinIndex join_index;
};

struct EventTable : sqlite3_vtab {
  EventTable(Source& from, Table of) : sqlite3_vtab{}, source(from), table(of) {}

  Source& source;
  Table table;
  std::vector<Column> columns = columns_of(table);
  std::deque<Plan> plans;
};

struct Cursor : sqlite3_vtab_cursor {
  [[nodiscard]] EventTable& owner() const { return *static_cast<EventTable*>(pVtab); }
  [[nodiscard]] const Batch& batch() const { return kept ? *kept : own; }

  void refill() {
    while (rows.empty() && scan) {
      own.clear();
      if (!scan->read_into(own)) scan.reset();
      rows = own.rows;
    }
  }

  std::optional<Scan> scan;
  Batch own;
  std::shared_ptr<const Batch> kept;
  std::span<const Row> rows;  // the first is the current one
};

Cursor& cursor_of(sqlite3_vtab_cursor* base) { return *static_cast<Cursor*>(base); }

// No exception may pass through SQLite.
template <typename Work>
int guarded(sqlite3_vtab* table, const Work& work) {
  try {
    work();
    return SQLITE_OK;
  } catch (const std::exception& error) {
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = sqlite3_mprintf("%s", error.what());
    return SQLITE_ERROR;
  }
}

int connect_table(sqlite3* connection, void* source, int /*count*/, const char* const* words,
                  sqlite3_vtab** made, char** /*error*/) {
  const auto which =
      std::ranges::find(kTableNames, std::string_view(words[2])) - kTableNames.begin();
  auto table =
      std::make_unique<EventTable>(*static_cast<Source*>(source), static_cast<Table>(which));
  std::string list;
  for (const Column& column : table->columns)
    list += fmt::format("{}{} {}", list.empty() ? "" : ", ", column.name, column.type);
  const int status =
      sqlite3_declare_vtab(connection, fmt::format("CREATE TABLE x ({})", list).c_str());
  if (status == SQLITE_OK) *made = table.release();
  return status;
}

// Guesses, which serve to order the tables of a join.
double share_left_by(const Condition& condition) {
  if (condition.key == Key::kPid) return 0.9;
  if (condition.op != SQLITE_INDEX_CONSTRAINT_EQ) return 0.2;
  return condition.key == Key::kName || condition.key == Key::kDomain ||
                 condition.key == Key::kTid || condition.key == Key::kRank
             ? 0.5
             : 1e-4;
}

void make_plan(EventTable& table, sqlite3_index_info& info) {
  Plan& plan = table.plans.emplace_back();
  double rows = 1e6 + static_cast<double>(table.source.trace.events);
  for (int at = 0; at < info.nConstraint; ++at) {
    const auto& asked = info.aConstraint[at];
    if (asked.usable == 0 || asked.iColumn < 0) continue;
    const Key key = table.columns[static_cast<size_t>(asked.iColumn)].key;
    if (!can_push_down(key, asked.op) ||
        sqlite3_stricmp(sqlite3_vtab_collation(&info, at), "BINARY") != 0)
      continue;
    plan.conditions.push_back({key, asked.op});
    plan.is_list.push_back(sqlite3_vtab_in(&info, at, 1) != 0);
    info.aConstraintUsage[at].argvIndex = static_cast<int>(plan.conditions.size());
    rows *= share_left_by(plan.conditions.back());
  }
  for (size_t at = 0; at < table.columns.size(); ++at) {
    plan.needs_self |= table.columns[at].key == Key::kSelf && (info.colUsed >> at & 1) != 0;
  }
  info.idxNum = static_cast<int>(table.plans.size() - 1);
  info.estimatedCost = rows + 1;
  info.estimatedRows = static_cast<int64_t>(rows + 1);
}

void start_reading(Cursor& cursor, Plan& plan, sqlite3_value** values) {
  EventTable& table = cursor.owner();
  std::vector<Condition> conditions = plan.conditions;
  for (size_t at = 0; at < conditions.size(); ++at)
    conditions[at].read(values[at], plan.is_list[at]);
  cursor.scan.reset();
  JoinIndex::Found found =
      plan.join_index.find(table.source, table.table, conditions, plan.needs_self);
  cursor.kept = std::move(found.batch);
  cursor.rows = found.rows;
  if (!cursor.kept)
    cursor.scan.emplace(table.source, Wanted(table.table, conditions), plan.needs_self);
  cursor.refill();
}

// For OR and RIGHT JOIN, SQLite must know a row again in another reading, in which it has another
// place. Rows that are alike in all this pass and fail together, so they may share an id.
int64_t identity_of(const Batch& batch, const Row& row) {
  const trace::Label& label = row.of->label;
  std::string text = fmt::format("{} {} {} {} {} {} {} {}", row.of->thread->index, row.start_ns,
                                 row.end_ns, row.depth, row.unfinished, label.operation->domain,
                                 label.operation->op, label.operation->kind);
  text.append(1, '\0').append(label.name);
  for (const auto& [key, value] : label.tags)
    text.append(1, '\0').append(key).append(1, '\0').append(value);
  for (const uint64_t word : std::span(batch.event(row).args, label.arg_count))
    text += trace::bytes_of(word);
  return static_cast<int64_t>(trace::checksum(text));
}

sqlite3_module make_module() {
  sqlite3_module module{};
  module.xCreate = module.xConnect = connect_table;
  module.xDestroy = module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<EventTable*>(table);
    return SQLITE_OK;
  };
  module.xBestIndex = [](sqlite3_vtab* table, sqlite3_index_info* info) {
    return guarded(table, [&] { make_plan(*static_cast<EventTable*>(table), *info); });
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** made) {
    return guarded(table, [&] { *made = new Cursor(); });
  };
  module.xClose = [](sqlite3_vtab_cursor* base) {
    delete &cursor_of(base);
    return SQLITE_OK;
  };
  module.xFilter = [](sqlite3_vtab_cursor* base, int plan, const char*, int,
                      sqlite3_value** values) {
    Cursor& cursor = cursor_of(base);
    return guarded(base->pVtab, [&] {
      start_reading(cursor, cursor.owner().plans[static_cast<size_t>(plan)], values);
    });
  };
  module.xNext = [](sqlite3_vtab_cursor* base) {
    Cursor& cursor = cursor_of(base);
    cursor.rows = cursor.rows.subspan(1);
    return cursor.rows.empty() ? guarded(base->pVtab, [&] { cursor.refill(); }) : SQLITE_OK;
  };
  module.xEof = [](sqlite3_vtab_cursor* base) { return cursor_of(base).rows.empty() ? 1 : 0; };
  module.xColumn = [](sqlite3_vtab_cursor* base, sqlite3_context* out, int column) {
    const Cursor& cursor = cursor_of(base);
    return guarded(base->pVtab, [&] {
      cursor.owner().columns[static_cast<size_t>(column)].give(out, cursor.batch(), cursor.rows[0]);
    });
  };
  module.xRowid = [](sqlite3_vtab_cursor* base, sqlite3_int64* id) {
    const Cursor& cursor = cursor_of(base);
    return guarded(base->pVtab, [&] { *id = identity_of(cursor.batch(), cursor.rows[0]); });
  };
  return module;
}

}  // namespace

void add_event_tables(sqlite::Store& store, Source& source) {
  static const sqlite3_module kModule = make_module();
  for (const std::string_view name : kTableNames) {
    store.check(sqlite3_create_module(store.get(), name.data(), &kModule, &source));
    store.run(fmt::format("CREATE VIRTUAL TABLE {0} USING {0}", name));
  }
}

}  // namespace furrow::query
