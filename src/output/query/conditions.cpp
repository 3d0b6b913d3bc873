#include "output/query/conditions.h"

#include <algorithm>
#include <cmath>

namespace furrow::query {
namespace {

bool is_text(Key key) { return key == Key::kName || key == Key::kDomain; }
bool is_floor(int op) {
  return op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
}
bool is_ceiling(int op) {
  return op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE;
}

void add_value(Condition& condition, sqlite3_value* value) {
  constexpr double kLargest = 9e18;
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return;  // it matches nothing
  if (is_text(condition.key) && type == SQLITE_TEXT) {
    condition.texts.emplace_back(reinterpret_cast<const char*>(sqlite3_value_text(value)));
  } else if (!is_text(condition.key) && type == SQLITE_INTEGER) {
    condition.numbers.push_back(sqlite3_value_int64(value));
  } else if (!is_text(condition.key) && type == SQLITE_FLOAT &&
             std::abs(sqlite3_value_double(value)) < kLargest) {
    // Bounds hold their ends, so rounding either way loses no whole number.
    condition.numbers.push_back(static_cast<int64_t>(sqlite3_value_double(value)));
  } else {
    condition.is_usable = false;
  }
}

void narrow(Bounds& bounds, const Condition& condition) {
  if (condition.numbers.empty()) {
    bounds.most = std::min<int64_t>(bounds.most, -1);
    return;
  }
  if (!is_ceiling(condition.op)) bounds.least = std::max(bounds.least, condition.numbers.front());
  if (!is_floor(condition.op)) bounds.most = std::min(bounds.most, condition.numbers.back());
}

bool passes(const Condition& condition, const std::string& text) {
  if (condition.op == SQLITE_INDEX_CONSTRAINT_EQ)
    return std::ranges::binary_search(condition.texts, text);
  if (condition.texts.empty()) return false;
  const char* const pattern = condition.texts[0].c_str();
  return (condition.op == SQLITE_INDEX_CONSTRAINT_LIKE
              ? sqlite3_strlike(pattern, text.c_str(), 0)
              : sqlite3_strglob(pattern, text.c_str())) == 0;
}

bool belongs_in(Table table, Shape shape) {
  if (shape == Shape::kMark) return table == Table::kMarks;
  if (shape == Shape::kCounter) return table == Table::kCounters;
  return table == Table::kRanges && shape != Shape::kResult;
}

}  // namespace

void Condition::read(sqlite3_value* value, bool is_list) {
  if (!is_list) return add_value(*this, value);
  sqlite3_value* each = nullptr;
  int status = sqlite3_vtab_in_first(value, &each);
  for (; status == SQLITE_OK && each != nullptr; status = sqlite3_vtab_in_next(value, &each))
    add_value(*this, each);
  if (status != SQLITE_OK && status != SQLITE_DONE) is_usable = false;
  std::ranges::sort(numbers);
  std::ranges::sort(texts);
}

bool can_push_down(Key key, int op) {
  if (key == Key::kNone || key == Key::kSelf) return false;
  if (op == SQLITE_INDEX_CONSTRAINT_EQ) return true;
  if (is_text(key)) return op == SQLITE_INDEX_CONSTRAINT_LIKE || op == SQLITE_INDEX_CONSTRAINT_GLOB;
  return (key == Key::kStart || key == Key::kEnd) && (is_floor(op) || is_ceiling(op));
}

Wanted::Wanted(Table of, const std::vector<Condition>& conditions) : table(of) {
  for (const Condition& condition : conditions) {
    if (!condition.is_usable) continue;
    switch (condition.key) {
      case Key::kStart: narrow(start, condition); break;
      case Key::kEnd: narrow(end, condition); break;
      case Key::kCorrelation: narrow(correlation, condition); break;
      default: (is_text(condition.key) ? on_text_ : on_ids_).push_back(condition);
    }
  }
  start.most = std::min(start.most, end.most);
  if (table != Table::kRanges) start.least = std::max(start.least, end.least);
}

bool Wanted::has(const trace::Thread& thread) const {
  return std::ranges::all_of(on_ids_, [&](const Condition& condition) {
    const uint32_t id = condition.key == Key::kPid ? thread.process->pid : thread.tid;
    return std::ranges::binary_search(
        condition.numbers, int64_t{condition.key == Key::kRank ? thread.process->rank.number : id});
  });
}

bool Wanted::has(const trace::Label& label) const {
  if (!belongs_in(table, label.shape)) return false;
  if (!correlation.is_open() && label.correlation_at == label.arg_count) return false;
  return std::ranges::all_of(on_text_, [&](const Condition& condition) {
    return passes(condition, condition.key == Key::kName ? label.name : label.operation->domain);
  });
}

}  // namespace furrow::query
