// The part of a WHERE clause that saves reading. It may let too much through, and never too little:
// SQLite tests each row again.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "output/query/columns.h"

namespace furrow::query {

struct Condition {
  Key key;
  int op;  // SQLITE_INDEX_CONSTRAINT_EQ, with any number of values, or another with one
  std::vector<int64_t> numbers{};  // both are sorted
  std::vector<std::string> texts{};
  bool is_usable = true;  // false if a value's type would make SQLite convert something

  // Takes the value, or with `is_list` the values, that SQLite gives a filter.
  void read(sqlite3_value* value, bool is_list);

  bool operator==(const Condition&) const = default;
};

bool can_push_down(Key key, int op);

// With both ends.
struct Bounds {
  int64_t least = std::numeric_limits<int64_t>::min();
  int64_t most = std::numeric_limits<int64_t>::max();

  [[nodiscard]] bool holds(uint64_t number) const { return !is_above(number) && !is_below(number); }
  [[nodiscard]] bool is_above(uint64_t number) const {
    return least > static_cast<int64_t>(number);
  }
  [[nodiscard]] bool is_below(uint64_t number) const { return most < static_cast<int64_t>(number); }
  [[nodiscard]] bool is_open() const { return *this == Bounds{}; }
  bool operator==(const Bounds&) const = default;
};

class Wanted {
 public:
  Wanted(Table of, const std::vector<Condition>& conditions);

  [[nodiscard]] bool has(const trace::Thread& thread) const;
  [[nodiscard]] bool has(const trace::Label& label) const;
  [[nodiscard]] bool has(const trace::Event& event, uint64_t end_ns) const {
    return start.holds(event.start_ns) && end.holds(end_ns) &&
           correlation.holds(event.correlation());
  }
  [[nodiscard]] bool chooses_names() const { return !on_text_.empty(); }

  Table table;
  Bounds start;
  Bounds end;
  Bounds correlation;

 private:
  std::vector<Condition> on_ids_;
  std::vector<Condition> on_text_;
};

}  // namespace furrow::query
