#include "sdk/api/hsa_tables.h"

#include <atomic>

#include "sdk/api/dispatch_table.h"
#include "sdk/device/attach.h"
#include "sdk/hsa_layout.h"

namespace furrow::sdk::api {
namespace {

constexpr std::array kInRoot = {Table::kHsaCore, Table::kHsaAmdExt, Table::kHsaFinalizeExt,
                                Table::kHsaImageExt};

bool has_known_version(const HsaHeading& heading, uint32_t newest, Table table,
                       std::string_view title) {
  if (heading.major_version > newest) {
    report_untraced(table, "the calls through " + std::string(title) + ", whose version " +
                               std::to_string(heading.major_version) + " is newer than Furrow");
  }
  return heading.major_version != 0 && heading.major_version <= newest;
}

void wrap_hsa_table(Table table, HsaHeading& heading) {
  for (size_t id = 0; id < operations_in(table).size(); ++id) {
    Function* entry =
        table == Table::kHsaAmdExt ? heading.amd_entry<Function>(id) : heading.entry<Function>(id);
    if (entry != nullptr) wrap_entry(table, id, *entry);
  }
  report_newer_entries(table, heading.entries<Function>().size());
}

// The runtime's own lock orders all that changes these, but for the count.
struct HsaLife {
  void* root = nullptr;
  bool is_traced = false;
  bool has_farewell = false;
  std::atomic<int> users{0};
  hsa_status_t (*init)() = nullptr;
  hsa_status_t (*shut_down)() = nullptr;
};
constinit HsaLife hsa;

hsa_status_t counted_init() {
  const hsa_status_t status = hsa.init();
  if (status == HSA_STATUS_SUCCESS) ++hsa.users;
  return status;
}

hsa_status_t counted_shut_down() {
  if (--hsa.users == 0 && !hsa.has_farewell) leave_hsa();
  return hsa.shut_down();
}

// rocprofiler-register says nothing when the runtime shuts down.
void count_users(HsaHeading& core) {
  const std::span entries = core.entries<hsa_status_t (*)()>();
  if (hsa.has_farewell || entries.size() <= ROCPROFILER_HSA_CORE_API_ID_hsa_shut_down) return;
  const auto replace = [&](size_t id, auto& original, auto counted) {
    if (entries[id] != nullptr && entries[id] != counted) {
      original = std::exchange(entries[id], counted);
    }
  };
  hsa.users = 1;
  replace(ROCPROFILER_HSA_CORE_API_ID_hsa_init, hsa.init, counted_init);
  replace(ROCPROFILER_HSA_CORE_API_ID_hsa_shut_down, hsa.shut_down, counted_shut_down);
}

}  // namespace

bool admit_hsa(void* root) {
  if (hsa.root == root) return false;
  if (hsa.root == nullptr) hsa.root = root;
  return true;
}

void trace_hsa(void* root) {
  if (hsa.root != root && hsa.root != nullptr) {
    report_untraced(Table::kHsaCore, "the work of a second copy of the HSA runtime");
  }
  if (hsa.root != root || hsa.is_traced) return;
  auto& heading = *static_cast<HsaHeading*>(root);
  if (!has_known_version(heading, HsaHeading::kNewestRootVersion, Table::kHsaCore, "HSA's tables"))
    return;

  hsa.is_traced = true;
  device::attach(heading);
  const std::span tables = heading.entries<HsaHeading*>();
  for (size_t at = 0; at < std::min(tables.size(), kInRoot.size()); ++at) {
    const Table table = kInRoot[at];
    if (tables[at] == nullptr || !has_known_version(*tables[at], HsaHeading::kNewestTableVersion,
                                                    table, spec_of(table).title)) {
      continue;
    }
    if (table == Table::kHsaCore) count_users(*tables[at]);
    wrap_hsa_table(table, *tables[at]);
  }
}

void expect_hsa_farewell(void* root) {
  if (hsa.root == root) hsa.has_farewell = true;
}

void leave_hsa() {
  if (std::exchange(hsa.is_traced, false)) device::detach();
  hsa.root = nullptr;
  hsa.has_farewell = false;
}

}  // namespace furrow::sdk::api
