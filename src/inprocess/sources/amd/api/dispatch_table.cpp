#include "inprocess/sources/amd/api/dispatch_table.h"

#include <algorithm>

#include "common/discovery/module.h"
#include "inprocess/sources/amd/api/call.h"
#include "inprocess/sources/amd/recorder.h"
#include "inprocess/support/warning.h"

namespace furrow::amd {

namespace {

// A wrapper leads to one function, so it is free only if that is this one or has been unloaded.
bool is_wrapper_free(Table table, size_t id, Function entry) {
  const Function wrapped = wrapped_function(table, id);
  return wrapped == nullptr || wrapped == entry || !module_at(wrapped);
}

}  // namespace

void wrap_sized_table(Table table, void* start, uint64_t instance) {
  const size_t words = number_at<uint64_t>(start) / sizeof(Function);
  const std::span entries(static_cast<Function*>(start) + 1, std::max<size_t>(words, 1) - 1);
  const size_t known = std::min(entries.size(), operations_in(table).size());
  bool is_second_copy = false;
  for (size_t id = 0; id < known; ++id) {
    if (is_wrapper_free(table, id, entries[id])) {
      wrap_entry(table, id, entries[id]);
    } else {
      is_second_copy = is_second_copy || entries[id] != operations_in(table)[id].wrapper;
    }
  }
  // The first copy may have come two ways, and is then traced already.
  if (is_second_copy && instance != 0) {
    report_untraced(table,
                    "the calls through a second copy of " + std::string(spec_of(table).title));
  }
  report_newer_entries(table, entries.size());
}

void wrap_entry(Table table, size_t id, Function& entry) {
  const Function wrapper = operations_in(table)[id].wrapper;
  if (entry == nullptr || entry == wrapper || !is_wanted(table, id)) return;
  lead_wrapper_to(table, id, entry);
  std::atomic_ref(entry).store(wrapper, std::memory_order_release);
}

void report_untraced(Table table, const std::string& what) {
  const TableSpec& spec = spec_of(table);
  find_recorder();  // this may come before any table
  if (spec.domain && is_recorded(*spec.domain)) recorder()->remark(Notice::kNotRecorded, what);
  if (consumer::may_want(table)) warn({"tools are not told of ", what});
}

void report_newer_entries(Table table, size_t entry_count) {
  const size_t known = operations_in(table).size();
  if (entry_count <= known) return;
  report_untraced(table, "the last " + std::to_string(entry_count - known) +
                             " of the functions in " + std::string(spec_of(table).title) +
                             ", which is newer than Furrow");
}

}  // namespace furrow::amd
