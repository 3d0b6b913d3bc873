#include "sdk/device/loaded_code.h"

#include <atomic>
#include <cstring>
#include <string>
#include <unordered_set>

#include "sdk/device/devices.h"
#include "sdk/device/runtime.h"
#include "sdk/fork_safe_mutex.h"

namespace furrow::sdk::device {
namespace {

constinit hsa::Loader loader{};
constinit std::atomic<uint64_t> objects_loaded{0};
constinit std::atomic<uint64_t> kernels_loaded{0};

constexpr uint32_t bits_at(uint32_t word, uint32_t first, uint32_t count) {
  return word >> first & ((1U << count) - 1);
}

// Registers are allotted in blocks, whose size depends on the target.
void count_registers(KernelSymbol& kernel, const hsa::KernelDescriptor& descriptor,
                     std::string_view target) {
  const uint32_t vector_blocks = bits_at(descriptor.resources1, 0, 6) + 1;
  if (target == "gfx90a" || target.starts_with("gfx94") || target.starts_with("gfx95")) {
    kernel.arch_vgpr_count = (bits_at(descriptor.resources3, 0, 6) + 1) * 4;
    kernel.accum_vgpr_count =
        vector_blocks * 8 - std::min(kernel.arch_vgpr_count, vector_blocks * 8);
  } else {
    const bool is_wave32 = bits_at(descriptor.properties, 10, 1) != 0;
    kernel.arch_vgpr_count = vector_blocks * (is_wave32 ? 8 : 4);
    kernel.accum_vgpr_count = target == "gfx908" ? kernel.arch_vgpr_count : 0;
  }
  const bool has_fixed_scalars = target.starts_with("gfx1");
  kernel.sgpr_count = has_fixed_scalars ? 128 : (bits_at(descriptor.resources1, 6, 4) / 2 + 1) * 16;
}

template <typename Ask, typename Info>
const char* ask_for_text(Ask ask, Info length, Info letters) {
  uint32_t size = 0;
  ask(length, size);
  std::string text(size, '\0');
  ask(letters, *text.data());
  return lasting_text(text);
}

hsa::Status add_kernel(hsa::Handle /*executable*/, hsa::Handle agent, hsa::Handle symbol,
                       void* loaded_code) {
  using Info = hsa::SymbolInfo;
  auto& code = *static_cast<LoadedCode*>(loaded_code);
  const auto ask = [symbol](Info what, auto& value) {
    runtime.executable_symbol_get_info(symbol, what, &value);
  };
  uint32_t type = 0;
  ask(Info::kType, type);
  if (type != hsa::kKernelSymbol) return hsa::kSuccess;
  KernelSymbol kernel{};
  ask(Info::kKernelObject, kernel.kernel_object);
  // The agent's symbols are those of all its code objects.
  if (kernel.kernel_object - code.object.load_base >= code.object.load_size) return hsa::kSuccess;

  kernel.size = sizeof kernel;
  kernel.kernel_id = ++kernels_loaded;
  kernel.code_object_id = code.object.code_object_id;
  kernel.kernel_name = ask_for_text(ask, Info::kNameLength, Info::kName);
  ask(Info::kKernargSize, kernel.kernarg_segment_size);
  ask(Info::kKernargAlignment, kernel.kernarg_segment_alignment);
  ask(Info::kGroupSize, kernel.group_segment_size);
  ask(Info::kPrivateSize, kernel.private_segment_size);
  if (const void* on_host = nullptr;
      loader.host_address(kernel.kernel_object, &on_host) == hsa::kSuccess) {
    hsa::KernelDescriptor descriptor{};
    std::memcpy(&descriptor, on_host, sizeof descriptor);
    kernel.kernel_code_entry_byte_offset = descriptor.entry_offset;
    kernel.kernel_address = {kernel.kernel_object + static_cast<uint64_t>(descriptor.entry_offset)};
    count_registers(kernel, descriptor, device_of(agent).target.data());
  }
  code.kernels.push_back(kernel);
  return hsa::kSuccess;
}

hsa::Status add_code(hsa::Handle /*executable*/, hsa::Handle handle, void* list) {
  using Info = hsa::CodeInfo;
  const auto ask = [handle](Info what, auto& value) { loader.code_info(handle, what, &value); };
  rocprofiler_callback_tracing_code_object_load_data_t object{};
  ask(Info::kAgent, object.hsa_agent);
  if (object.hsa_agent.handle == 0) return hsa::kSuccess;  // only variables, for the whole program

  object.size = sizeof object;
  object.code_object_id = ++objects_loaded;
  object.agent_id = device_of(object.hsa_agent.handle).id;
  object.uri = ask_for_text(ask, Info::kUriLength, Info::kUri);
  ask(Info::kLoadBase, object.load_base);
  ask(Info::kLoadSize, object.load_size);
  ask(Info::kLoadDelta, object.load_delta);
  ask(Info::kStorageType, object.storage_type);
  if (object.storage_type == ROCPROFILER_CODE_OBJECT_STORAGE_TYPE_FILE) {
    ask(Info::kFile, object.storage_file);
  } else if (object.storage_type == ROCPROFILER_CODE_OBJECT_STORAGE_TYPE_MEMORY) {
    ask(Info::kMemoryBase, object.memory_base);
    ask(Info::kMemorySize, object.memory_size);
  }
  static_cast<std::vector<LoadedCode>*>(list)->push_back({object, {}});
  return hsa::kSuccess;
}

}  // namespace

bool find_loader() {
  return runtime.system_get_major_extension_table(hsa::kLoaderExtension, 1, sizeof loader,
                                                  &loader) == hsa::kSuccess;
}

std::vector<LoadedCode> code_of(hsa::Handle executable) {
  std::vector<LoadedCode> list;
  loader.iterate_code(executable, add_code, &list);
  for (LoadedCode& code : list) {
    runtime.executable_iterate_agent_symbols(executable, code.object.hsa_agent.handle, add_kernel,
                                             &code);
  }
  return list;
}

const char* lasting_text(std::string_view text) {
  static constinit ForkSafeMutex mutex;
  static constinit std::unordered_set<std::string>* texts = nullptr;
  const std::lock_guard lock(mutex);
  if (texts == nullptr) texts = new std::unordered_set<std::string>;
  return texts->emplace(text).first->c_str();
}

}  // namespace furrow::sdk::device
