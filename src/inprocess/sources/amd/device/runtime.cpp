#include "inprocess/sources/amd/device/runtime.h"

#include "inprocess/sources/amd/recorder.h"
#include "inprocess/support/registry.h"
#include "inprocess/support/warning.h"

namespace furrow::amd {
namespace {

// An empty one, if the root lacks it or it is of a version to come.
HsaTableHeader& table_in(HsaTableHeader& root, size_t index, uint32_t newest_version) {
  static constinit HsaTableHeader empty{};
  HsaTableHeader** table = root.entry<HsaTableHeader*>(index);
  const bool is_known =
      table != nullptr && *table != nullptr && (*table)->major_version <= newest_version;
  return is_known ? **table : empty;
}

}  // namespace

bool read_functions(HsaTableHeader& root) {
  HsaTableHeader& core = table_in(root, 0, HsaTableHeader::kNewestTableVersion);
  HsaTableHeader& amd = table_in(root, 1, HsaTableHeader::kNewestTableVersion);
  HsaTableHeader& tools = table_in(root, 4, 1);

#define FURROW_READ_CORE(name, ...) \
  runtime.name = decltype(runtime.name)(core.entry<void*>(ROCPROFILER_HSA_CORE_API_ID_hsa_##name));
#define FURROW_READ_AMD(name, ...) \
  runtime.name =                   \
      decltype(runtime.name)(amd.amd_entry<void*>(ROCPROFILER_HSA_AMD_EXT_API_ID_hsa_amd_##name));
#define FURROW_AND_HAS(name, ...) &&runtime.name
  FURROW_HSA_CORE_NEEDS(FURROW_READ_CORE)
  FURROW_HSA_AMD_NEEDS(FURROW_READ_AMD)
  FURROW_HSA_AMD_EXTRAS(FURROW_READ_AMD)
  for (size_t at = 0; at < runtime.scratch_events.size(); ++at) {
    runtime.scratch_events[at] = hsa::Entry<hsa::ScratchHandler>(tools.entry<void*>(at));
  }
  return root.bytes != 0 FURROW_HSA_CORE_NEEDS(FURROW_AND_HAS) FURROW_HSA_AMD_NEEDS(FURROW_AND_HAS);
#undef FURROW_READ_CORE
#undef FURROW_READ_AMD
#undef FURROW_AND_HAS
}

void report_unrecorded(std::string_view what) {
  if (recorder() != nullptr) {
    recorder()->remark(Notice::kNotRecorded, what);
  } else {
    warn({"tools are not told of ", what});
  }
}

void report_unrecorded_once(std::string_view what) {
  static constinit Registry<std::atomic<bool>> told;
  auto* entry = told.find_or_add(0, what);
  if (entry != nullptr && !entry->value.exchange(true)) report_unrecorded(what);
}

}  // namespace furrow::amd
