#include "import/database/table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace furrow::import {

std::optional<Time> Column::time() const {
  const int stored = type();
  if (stored == SQLITE_INTEGER || stored == SQLITE_FLOAT) return integer();
  // A table that has been through CSV has its numbers as text.
  Time time = 0;
  return read_number(bytes(), time) ? std::optional(time) : std::nullopt;
}

std::string_view Column::bytes() const {
  if (index_ == 0) return "";
  const unsigned char* start = sqlite3_column_text(statement_->get(), index_);
  if (start == nullptr) return "";
  return {reinterpret_cast<const char*>(start),
          static_cast<size_t>(sqlite3_column_bytes(statement_->get(), index_))};
}

std::string_view Column::text() const {
  constexpr size_t kMostBytes = 64 << 10;  // kernels' names reach tens of kilobytes
  const std::string_view start = bytes().substr(0, kMostBytes);
  return start.substr(0, start.find('\0'));
}

Table::Table(Database& database, const std::string& name)
    : database_(database), name_('"' + replaced(name, "\"", "\"\"") + '"') {
  const sqlite::Statement list = database.tables().contains(name)
                                     ? database.prepare("PRAGMA table_xinfo(" + name_ + ")")
                                     : nullptr;
  const Column column_name(list, 1);
  const Column type(list, 2);
  const Column place_in_key(list, 5);
  const Column is_computed(list, 6);
  int keys = 0;
  while (list && database.step(list.get()) == SQLITE_ROW) {
    if (is_computed.integer() != 0) continue;
    present_.push_back(lowered(column_name.text()));
    if (place_in_key.integer() == 0) continue;
    is_id_rowid_ = ++keys == 1 && present_.back() == "id" && lowered(type.text()) == "integer";
  }
  is_over_ = present_.empty();
  if (is_over_ && database.tables().contains(name)) database.note_damage();
}

bool Table::has(std::string_view name) const {
  return std::ranges::find(present_, lowered(name)) != present_.end();
}

Column Table::column(std::string_view name) {
  if (!has(name)) return {statement_, 0};
  selected_ += fmt::format(", \"{}\"", name);
  return {statement_, ++count_};
}

void Table::keep(std::string_view name, std::string_view values) {
  filter_ = has(name) ? fmt::format(" AND \"{}\" IN ({})", name, values) : " AND 0";
}

// Most are stored in that order, and to sort would take longer and lose all to one damaged page.
void Table::order_by(std::string_view name) {
  if (!has(name) || (is_id_rowid_ && name == "id")) return;
  const sqlite::Statement keys =
      database_.prepare(fmt::format("SELECT \"{}\" FROM {} NOT INDEXED", name, name_));
  for (int64_t last = INT64_MIN; keys && database_.step(keys.get()) == SQLITE_ROW;) {
    const int64_t key = sqlite3_column_int64(keys.get(), 0);
    if (std::exchange(last, key) <= key) continue;
    order_ = fmt::format("CAST(\"{}\" AS INTEGER), _rowid_", name);
    return;
  }
}

void Table::select(std::string_view condition) {
  statement_ = database_.prepare(
      fmt::format("SELECT {} FROM {} NOT INDEXED WHERE {}", selected_, name_, condition));
  if (statement_) return;
  is_over_ = true;
  database_.note_damage();
}

bool Table::next() {
  if (!is_over_ && !statement_) {
    select(fmt::format("_rowid_ >= ?{} ORDER BY {}", filter_, order_.empty() ? "_rowid_" : order_));
    if (statement_) sqlite3_bind_int64(statement_.get(), 1, INT64_MIN);
  }
  if (is_over_) return false;
  is_over_ = order_.empty() ? !next_stored() : database_.step(statement_.get()) != SQLITE_ROW;
  return !is_over_;
}

// After damage it looks further and further ahead for a row that can be read.
bool Table::next_stored() {
  for (int64_t leap = 2;; leap += leap / 2) {
    const int status = database_.step(statement_.get());
    if (status == SQLITE_DONE) return false;
    if (status == SQLITE_ROW) {
      const int64_t rowid = sqlite3_column_int64(statement_.get(), 0);
      if (!last_rowid_ || rowid > *last_rowid_) {
        last_rowid_ = rowid;
        return true;
      }
      database_.note_damage();
    }
    int64_t from = 0;
    if (leap > INT64_MAX / 2 || __builtin_add_overflow(last_rowid_.value_or(0), leap, &from))
      return false;
    sqlite3_reset(statement_.get());
    sqlite3_bind_int64(statement_.get(), 1, from);
  }
}

bool Table::find(int64_t id) {
  if (!is_over_ && !statement_) {
    if (!is_id_rowid_) {
      const Column key = column("id");
      while (next()) rowids_.emplace_back(key.integer(), *last_rowid_);
      std::ranges::sort(rowids_);
      is_over_ = false;
    }
    select("_rowid_ = ?");
  }
  if (is_over_) return false;
  if (!is_id_rowid_) {
    const auto found = std::ranges::lower_bound(rowids_, std::pair(id, INT64_MIN));
    if (found == rowids_.end() || found->first != id) return false;
    id = found->second;
  }
  sqlite3_reset(statement_.get());
  sqlite3_bind_int64(statement_.get(), 1, id);
  return database_.step(statement_.get()) == SQLITE_ROW;
}

bool Table::next_with(const Column& key, int64_t wanted) {
  while (std::exchange(has_waiting_row_, false) || next()) {
    const int64_t found = key.integer();
    has_waiting_row_ = found > wanted;
    if (found >= wanted) return found == wanted;
  }
  return false;
}

std::string_view Strings::operator[](const Column& id) {
  constexpr size_t kMostBytes = 16 << 20;
  constexpr size_t kEntryBytes = 80;
  if (!id) return "";
  if (recent_bytes_ > kMostBytes) {
    recent_.clear();
    recent_bytes_ = 0;
  }
  const auto [entry, is_new] = recent_.try_emplace(id.integer());
  if (is_new) {
    if (table_.find(entry->first)) entry->second = text_.text();
    recent_bytes_ += entry->second.size() + kEntryBytes;
  }
  return entry->second;
}

std::optional<Time> start_in(const Column& start, Recording& recording) {
  const std::optional<Time> time = start.time();
  if (!time) recording.unreadable("they have no time");
  return time;
}

}  // namespace furrow::import
