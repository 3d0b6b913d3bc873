#include "sdk/device/host_functions.h"

#include <rocprofiler-sdk/hip/api_id.h>

#include <unordered_map>
#include <utility>

#include "sdk/device/loaded_code.h"
#include "sdk/fork_safe_mutex.h"
#include "sdk/routes.h"

namespace furrow::sdk::device {
namespace {

constinit void* own_register_function = nullptr;
constinit ForkSafeMutex host_functions_mutex;
constinit std::unordered_map<std::string_view, HostFunction>* host_functions = nullptr;
constinit uint64_t host_functions_found = 0;

template <typename Value>
Value or_zero(const Value* value) {
  return value != nullptr ? *value : Value{};
}

void register_function(void** modules, const void* stub, const char* device_function,
                       const char* device_name, unsigned thread_limit,
                       const rocprofiler_dim3_t* thread_ids, const rocprofiler_dim3_t* block_ids,
                       const rocprofiler_dim3_t* block_dims, const rocprofiler_dim3_t* grid_dims,
                       const int* workgroup_size) {
  reinterpret_cast<decltype(&register_function)>(own_register_function)(
      modules, stub, device_function, device_name, thread_limit, thread_ids, block_ids, block_dims,
      grid_dims, workgroup_size);
  if (device_function == nullptr || device_name == nullptr) return;
  const HostFunction function{.size = sizeof function,
                              .host_function_id = 0,
                              .kernel_id = 0,
                              .code_object_id = 0,
                              .host_function = {reinterpret_cast<uintptr_t>(stub)},
                              .modules = {reinterpret_cast<uintptr_t>(modules)},
                              .device_function = lasting_text(device_function),
                              .thread_limit = thread_limit,
                              .thread_ids = or_zero(thread_ids),
                              .block_ids = or_zero(block_ids),
                              .block_dims = or_zero(block_dims),
                              .grid_dims = or_zero(grid_dims),
                              .workgroup_size = static_cast<uint64_t>(or_zero(workgroup_size))};
  const std::string_view name = lasting_text(device_name);
  const std::lock_guard lock(host_functions_mutex);
  if (host_functions == nullptr)
    host_functions = new std::remove_pointer_t<decltype(host_functions)>;
  (*host_functions)[name] = function;
}

}  // namespace

void watch_host_functions(void* hip_compiler_table) {
  const Route& route = route_of(kCodeObject, ROCPROFILER_CODE_OBJECT_HOST_KERNEL_SYMBOL_REGISTER);
  // The table starts with its size in bytes.
  constexpr size_t kSlot = 1 + ROCPROFILER_HIP_COMPILER_API_ID___hipRegisterFunction;
  const uint64_t slots = *static_cast<const uint64_t*>(hip_compiler_table) / sizeof(void*);
  if (route.shape() == Route::Shape::kNobody || slots <= kSlot) return;
  void*& entry = static_cast<void**>(hip_compiler_table)[kSlot];
  // Not again, if the same table comes a second way.
  if (entry == nullptr || (own_register_function != nullptr && own_register_function != entry))
    return;
  own_register_function = std::exchange(entry, reinterpret_cast<void*>(register_function));
}

std::optional<HostFunction> host_function_of(std::string_view kernel) {
  const std::lock_guard lock(host_functions_mutex);
  if (host_functions == nullptr) return std::nullopt;
  const auto entry = host_functions->find(kernel);
  if (entry == host_functions->end()) return std::nullopt;
  HostFunction function = entry->second;
  function.host_function_id = ++host_functions_found;
  return function;
}

}  // namespace furrow::sdk::device
