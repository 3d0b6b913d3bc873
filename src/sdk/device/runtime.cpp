#include "sdk/device/runtime.h"

#include "probe/warning.h"
#include "sdk/recorder.h"

namespace furrow::sdk::device {
namespace {

// An empty one, if the root lacks it or it is of a version to come.
HsaHeading& table_in(HsaHeading& root, size_t index, uint32_t newest_version) {
  static constinit HsaHeading empty{};
  HsaHeading** table = root.entry<HsaHeading*>(index);
  const bool is_known =
      table != nullptr && *table != nullptr && (*table)->major_version <= newest_version;
  return is_known ? **table : empty;
}

}  // namespace

bool read_functions(HsaHeading& root) {
  HsaHeading& core = table_in(root, 0, HsaHeading::kNewestTableVersion);
  HsaHeading& amd = table_in(root, 1, HsaHeading::kNewestTableVersion);
  HsaHeading& tools = table_in(root, 4, 1);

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

void admit_gap(std::string_view what) {
  if (recorder() != nullptr) {
    recorder()->remark(Notice::kNotRecorded, what);
  } else {
    probe::warn({"tools are not told of ", what});
  }
}

}  // namespace furrow::sdk::device
