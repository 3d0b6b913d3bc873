#include <algorithm>
#include <memory>
#include <vector>

#include "output/query/tables.h"

namespace furrow::query {
namespace {

struct Samples {
  double percent = 50;
  std::vector<double> values;
};

bool is_number(sqlite3_value* value) {
  const int type = sqlite3_value_numeric_type(value);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

void add_sample(sqlite3_context* context, int count, sqlite3_value** values) {
  const double percent = count == 2 ? sqlite3_value_double(values[1]) : 50;
  if ((count == 2 && !is_number(values[1])) || percent < 0 || percent > 100) {
    return sqlite3_result_error(context,
                                "the second argument of percentile() must be from 0 to 100", -1);
  }
  if (sqlite3_value_type(values[0]) == SQLITE_NULL) return;
  if (!is_number(values[0]))
    return sqlite3_result_error(context, "median() and percentile() take only numbers", -1);
  auto** samples = static_cast<Samples**>(sqlite3_aggregate_context(context, sizeof(void*)));
  if (samples == nullptr) return sqlite3_result_error_nomem(context);
  try {
    if (*samples == nullptr) *samples = new Samples{percent, {}};
    (*samples)->values.push_back(sqlite3_value_double(values[0]));
  } catch (const std::bad_alloc&) {
    return sqlite3_result_error_nomem(context);
  }
  if ((*samples)->percent != percent)
    sqlite3_result_error(context,
                         "the second argument of percentile() must be the same in each row", -1);
}

void give_percentile(sqlite3_context* context) {
  auto** slot = static_cast<Samples**>(sqlite3_aggregate_context(context, 0));
  const std::unique_ptr<Samples> samples(slot == nullptr ? nullptr : *slot);
  if (!samples || samples->values.empty()) return;
  std::vector<double>& values = samples->values;
  const double place = samples->percent / 100 * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<ptrdiff_t>(place);
  std::ranges::nth_element(values, below);
  const double past = place - static_cast<double>(below - values.begin());
  sqlite3_result_double(
      context,
      past == 0 ? *below : *below + past * (*std::min_element(below + 1, values.end()) - *below));
}

}  // namespace

void add_percentiles(sqlite::Store& store) {
  for (const auto& [name, arguments] : {std::pair("median", 1), {"percentile", 2}}) {
    store.check(sqlite3_create_function(store.get(), name, arguments,
                                        SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr, nullptr,
                                        add_sample, give_percentile));
  }
}

}  // namespace furrow::query
