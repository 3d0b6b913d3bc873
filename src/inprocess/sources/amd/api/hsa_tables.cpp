// Wraps HSA's tables, which have versions, and follows the runtime's starts and shutdowns.
#include <atomic>

#include "inprocess/sources/amd/api/dispatch_table.h"
#include "inprocess/sources/amd/device/tracing.h"
#include "inprocess/sources/amd/hsa_layout.h"

namespace furrow::amd {

namespace {

constexpr std::array kInRoot = {Table::kHsaCore, Table::kHsaAmdExt, Table::kHsaFinalizeExt,
                                Table::kHsaImageExt};

bool has_known_version(const HsaTableHeader& header, uint32_t newest, Table table,
                       std::string_view title) {
  if (header.major_version > newest) {
    report_untraced(table, "the calls through " + std::string(title) + ", whose version " +
                               std::to_string(header.major_version) + " is newer than Furrow");
  }
  return header.major_version != 0 && header.major_version <= newest;
}

void wrap_hsa_table(Table table, HsaTableHeader& header) {
  for (size_t id = 0; id < operations_in(table).size(); ++id) {
    Function* entry =
        table == Table::kHsaAmdExt ? header.amd_entry<Function>(id) : header.entry<Function>(id);
    if (entry != nullptr) wrap_entry(table, id, *entry);
  }
  report_newer_entries(table, header.entries<Function>().size());
}

// The runtime's own lock orders all that changes these, but for the count.
struct HsaState {
  void* root = nullptr;
  bool is_traced = false;
  bool reports_unload = false;
  std::atomic<int> users{0};
  hsa_status_t (*init)() = nullptr;
  hsa_status_t (*shut_down)() = nullptr;
};
constinit HsaState hsa_state;

hsa_status_t counted_init() {
  const hsa_status_t status = hsa_state.init();
  if (status == HSA_STATUS_SUCCESS) ++hsa_state.users;
  return status;
}

hsa_status_t counted_shut_down() {
  if (--hsa_state.users == 0 && !hsa_state.reports_unload) unload_hsa();
  return hsa_state.shut_down();
}

// rocprofiler-register says nothing when the runtime shuts down.
void count_users(HsaTableHeader& core) {
  const std::span entries = core.entries<hsa_status_t (*)()>();
  if (hsa_state.reports_unload || entries.size() <= ROCPROFILER_HSA_CORE_API_ID_hsa_shut_down)
    return;
  const auto replace = [&](size_t id, auto& original, auto counted) {
    if (entries[id] != nullptr && entries[id] != counted) {
      original = std::exchange(entries[id], counted);
    }
  };
  hsa_state.users = 1;
  replace(ROCPROFILER_HSA_CORE_API_ID_hsa_init, hsa_state.init, counted_init);
  replace(ROCPROFILER_HSA_CORE_API_ID_hsa_shut_down, hsa_state.shut_down, counted_shut_down);
}

}  // namespace

bool register_hsa(void* root) {
  if (hsa_state.root == root) return false;
  if (hsa_state.root == nullptr) hsa_state.root = root;
  return true;
}

void trace_hsa(void* root) {
  if (hsa_state.root != root && hsa_state.root != nullptr) {
    report_untraced(Table::kHsaCore, "the work of a second copy of the HSA runtime");
  }
  if (hsa_state.root != root || hsa_state.is_traced) return;
  auto& header = *static_cast<HsaTableHeader*>(root);
  if (!has_known_version(header, HsaTableHeader::kNewestRootVersion, Table::kHsaCore,
                         "HSA's tables"))
    return;

  hsa_state.is_traced = true;
  attach_devices(header);
  const std::span tables = header.entries<HsaTableHeader*>();
  for (size_t at = 0; at < std::min(tables.size(), kInRoot.size()); ++at) {
    const Table table = kInRoot[at];
    if (tables[at] == nullptr ||
        !has_known_version(*tables[at], HsaTableHeader::kNewestTableVersion, table,
                           spec_of(table).title)) {
      continue;
    }
    if (table == Table::kHsaCore) count_users(*tables[at]);
    wrap_hsa_table(table, *tables[at]);
  }
}

void expect_hsa_unload(void* root) {
  if (hsa_state.root == root) hsa_state.reports_unload = true;
}

void unload_hsa() {
  if (std::exchange(hsa_state.is_traced, false)) detach_devices();
  hsa_state.root = nullptr;
  hsa_state.reports_unload = false;
}

}  // namespace furrow::amd
