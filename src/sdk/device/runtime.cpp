#include "sdk/device/runtime.h"

#include <rocprofiler-sdk/hsa/api_id.h>

#include <span>

#include "probe/warning.h"
#include "sdk/recorder.h"

namespace furrow::sdk::device {
namespace {

struct TableHeader {
  uint32_t major_version;
  uint32_t bytes;
  uint32_t step;
  uint32_t reserved;
};

using Slots = std::span<void*>;

// As many as the table says that it has, or none if it is of a version to come.
Slots slots_of(void* table, uint32_t newest_version) {
  auto* header = static_cast<TableHeader*>(table);
  if (header == nullptr || header->major_version > newest_version || header->bytes < sizeof *header)
    return {};
  return {reinterpret_cast<void**>(header + 1), (header->bytes - sizeof *header) / sizeof(void*)};
}

void** slot_at(Slots slots, size_t index) { return index < slots.size() ? &slots[index] : nullptr; }

void* table_at(Slots root, size_t index) { return index < root.size() ? root[index] : nullptr; }

// ROCm 5.6 put two functions for copy engines into the middle, and kept the table's version.
void** amd_slot(Slots slots, size_t id) {
  constexpr size_t kMostWithoutEngines = 51;
  if (slots.size() > kMostWithoutEngines ||
      id < ROCPROFILER_HSA_AMD_EXT_API_ID_hsa_amd_memory_async_copy_on_engine) {
    return slot_at(slots, id);
  }
  const bool is_older = id > ROCPROFILER_HSA_AMD_EXT_API_ID_hsa_amd_memory_copy_engine_status;
  return is_older ? slot_at(slots, id - 2) : nullptr;
}

}  // namespace

bool read_functions(void* hsa_api_table) {
  const Slots root = slots_of(hsa_api_table, 3);
  const Slots core = slots_of(table_at(root, 0), 2);
  const Slots amd = slots_of(table_at(root, 1), 2);
  const Slots tools = slots_of(table_at(root, 4), 1);

#define FURROW_READ_CORE(name, ...) \
  runtime.name = decltype(runtime.name)(slot_at(core, ROCPROFILER_HSA_CORE_API_ID_hsa_##name));
#define FURROW_READ_AMD(name, ...) \
  runtime.name = decltype(runtime.name)(amd_slot(amd, ROCPROFILER_HSA_AMD_EXT_API_ID_hsa_amd_##name));
#define FURROW_AND_HAS(name, ...) &&runtime.name
  FURROW_HSA_CORE_NEEDS(FURROW_READ_CORE)
  FURROW_HSA_AMD_NEEDS(FURROW_READ_AMD)
  FURROW_HSA_AMD_EXTRAS(FURROW_READ_AMD)
  for (size_t at = 0; at < runtime.scratch_events.size(); ++at) {
    runtime.scratch_events[at] = hsa::Entry<hsa::ScratchHandler>(slot_at(tools, at));
  }
  return !root.empty() FURROW_HSA_CORE_NEEDS(FURROW_AND_HAS) FURROW_HSA_AMD_NEEDS(FURROW_AND_HAS);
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
