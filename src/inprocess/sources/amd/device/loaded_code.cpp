#include "inprocess/sources/amd/device/loaded_code.h"

#include <atomic>
#include <cstring>
#include <string>

#include "inprocess/sources/amd/device/devices.h"
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/support/registry.h"

namespace furrow::amd {
namespace {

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
    kernel.vgprs = (bits_at(descriptor.resources3, 0, 6) + 1) * 4;
    kernel.accumulation_vgprs = vector_blocks * 8 - std::min(kernel.vgprs, vector_blocks * 8);
  } else {
    const bool is_wave32 = bits_at(descriptor.properties, 10, 1) != 0;
    kernel.vgprs = vector_blocks * (is_wave32 ? 8 : 4);
    kernel.accumulation_vgprs = target == "gfx908" ? kernel.vgprs : 0;
  }
  const bool has_fixed_scalars = target.starts_with("gfx1");
  kernel.sgprs = has_fixed_scalars ? 128 : (bits_at(descriptor.resources1, 6, 4) / 2 + 1) * 16;
}

template <typename Ask, typename Info>
const char* ask_for_text(Ask ask, Info length, Info letters) {
  uint32_t size = 0;
  ask(length, size);
  std::string text(size, '\0');
  ask(letters, *text.data());
  return intern(text);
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
  kernel.handle = symbol;
  ask(Info::kKernelObject, kernel.kernel_object);
  // The agent's symbols are those of all its code objects.
  if (kernel.kernel_object - code.base >= code.bytes) return hsa::kSuccess;

  kernel.id = ++kernels_loaded;
  kernel.name = ask_for_text(ask, Info::kNameLength, Info::kName);
  if (const void* on_host = nullptr;
      loader.host_address(kernel.kernel_object, &on_host) == hsa::kSuccess) {
    hsa::KernelDescriptor descriptor{};
    std::memcpy(&descriptor, on_host, sizeof descriptor);
    kernel.address = kernel.kernel_object + static_cast<uint64_t>(descriptor.entry_offset);
    count_registers(kernel, descriptor, device_of(agent).target.data());
  }
  code.kernels.push_back(kernel);
  return hsa::kSuccess;
}

hsa::Status add_code(hsa::Handle /*executable*/, hsa::Handle handle, void* list) {
  using Info = hsa::CodeInfo;
  const auto ask = [handle](Info what, auto& value) { loader.code_info(handle, what, &value); };
  LoadedCode code{};
  code.handle = handle;
  ask(Info::kAgent, code.agent);
  if (code.agent == 0) return hsa::kSuccess;  // only variables, for the whole program

  code.id = ++objects_loaded;
  code.uri = ask_for_text(ask, Info::kUriLength, Info::kUri);
  ask(Info::kLoadBase, code.base);
  ask(Info::kLoadSize, code.bytes);
  static_cast<std::vector<LoadedCode>*>(list)->push_back(code);
  return hsa::kSuccess;
}

}  // namespace

std::string_view KernelSymbol::function_name() const {
  constexpr std::string_view kSuffix = ".kd";
  std::string_view function = name;
  if (function.ends_with(kSuffix)) function.remove_suffix(kSuffix.size());
  return function;
}

std::vector<LoadedCode> code_of(hsa::Handle executable) {
  std::vector<LoadedCode> list;
  loader.iterate_code(executable, add_code, &list);
  for (LoadedCode& code : list) {
    runtime.executable_iterate_agent_symbols(executable, code.agent, add_kernel, &code);
  }
  return list;
}

const char* intern(std::string_view text) {
  static constinit Registry<bool> texts;
  const auto* entry = texts.find_or_add(0, text);
  return entry != nullptr ? entry->text() : "";
}

}  // namespace furrow::amd
