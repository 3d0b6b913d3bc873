// Tells tools of code objects, their kernels, and the host's stubs that HIP programs register for
// those. Whoever heard of a load hears of the unload.
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/support/mutex.h"
#include "inprocess/support/registry.h"
#include "rocprofiler/sdk/amd/open_event.h"
#include "rocprofiler/sdk/tables.h"

namespace furrow::amd::consumer {

using namespace sdk;

using ObjectPayload = rocprofiler_callback_tracing_code_object_load_data_t;
using SymbolPayload = rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t;

template <typename Payload>
struct Load {
  Load(rocprofiler_code_object_operation_t operation, const Payload& loaded) : payload(loaded) {
    event.open(kCodeObject, operation);
    event.call(ROCPROFILER_CALLBACK_PHASE_LOAD, payload);
  }

  void unload() {
    event.move_here();
    event.call(ROCPROFILER_CALLBACK_PHASE_UNLOAD, payload);
  }

  Payload payload;
  OpenEvent event;
};

struct CodeEvents {
  Load<ObjectPayload> object;
  std::vector<Load<SymbolPayload>> symbols;
};

namespace {

using HostFunction = rocprofiler_callback_tracing_code_object_host_kernel_symbol_register_data_t;

constinit void* own_register_function = nullptr;
constinit ForkSafeMutex host_functions_mutex;
constinit Registry<HostFunction> host_functions;  // by kernel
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
                              .device_function = intern(device_function),
                              .thread_limit = thread_limit,
                              .thread_ids = or_zero(thread_ids),
                              .block_ids = or_zero(block_ids),
                              .block_dims = or_zero(block_dims),
                              .grid_dims = or_zero(grid_dims),
                              .workgroup_size = static_cast<uint64_t>(or_zero(workgroup_size))};
  const std::lock_guard lock(host_functions_mutex);
  if (auto* entry = host_functions.find_or_add(0, device_name)) entry->value = function;
}

std::optional<HostFunction> host_function_of(std::string_view kernel, uint64_t kernel_id,
                                             uint64_t code_object_id) {
  const std::lock_guard lock(host_functions_mutex);
  const auto* entry = host_functions.find(0, kernel);
  if (entry == nullptr) return std::nullopt;
  HostFunction function = entry->value;
  function.kernel_id = kernel_id;
  function.code_object_id = code_object_id;
  function.host_function_id = ++host_functions_found;
  return function;
}

ObjectPayload payload_of(const LoadedCode& code) {
  using enum hsa::CodeInfo;
  ObjectPayload object{};
  object.size = sizeof object;
  object.code_object_id = code.id;
  object.agent_id = {device_of(code.agent).id};
  object.hsa_agent = {code.agent};
  object.uri = code.uri;
  object.load_base = code.base;
  object.load_size = code.bytes;
  loader.code_info(code.handle, kLoadDelta, &object.load_delta);
  loader.code_info(code.handle, kStorageType, &object.storage_type);
  if (object.storage_type == ROCPROFILER_CODE_OBJECT_STORAGE_TYPE_FILE) {
    loader.code_info(code.handle, kFile, &object.storage_file);
  } else if (object.storage_type == ROCPROFILER_CODE_OBJECT_STORAGE_TYPE_MEMORY) {
    loader.code_info(code.handle, kMemoryBase, &object.memory_base);
    loader.code_info(code.handle, kMemorySize, &object.memory_size);
  }
  return object;
}

SymbolPayload payload_of(const KernelSymbol& kernel, const LoadedCode& code) {
  using enum hsa::SymbolInfo;
  const auto& ask = runtime.executable_symbol_get_info;
  SymbolPayload symbol{};
  symbol.size = sizeof symbol;
  symbol.kernel_id = kernel.id;
  symbol.code_object_id = code.id;
  symbol.kernel_name = kernel.name;
  symbol.kernel_object = kernel.kernel_object;
  symbol.kernel_address = {kernel.address};
  if (kernel.address != 0)
    symbol.kernel_code_entry_byte_offset =
        static_cast<int64_t>(kernel.address - kernel.kernel_object);
  symbol.sgpr_count = kernel.sgprs;
  symbol.arch_vgpr_count = kernel.vgprs;
  symbol.accum_vgpr_count = kernel.accumulation_vgprs;
  ask(kernel.handle, kKernargSize, &symbol.kernarg_segment_size);
  ask(kernel.handle, kKernargAlignment, &symbol.kernarg_segment_alignment);
  ask(kernel.handle, kGroupSize, &symbol.group_segment_size);
  ask(kernel.handle, kPrivateSize, &symbol.private_segment_size);
  return symbol;
}

}  // namespace

CodeEvents* load_code(const LoadedCode& code) {
  auto* events = new CodeEvents{{ROCPROFILER_CODE_OBJECT_LOAD, payload_of(code)}, {}};
  for (const KernelSymbol& kernel : code.kernels) {
    events->symbols.emplace_back(ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER,
                                 payload_of(kernel, code));
    if (const auto stub = host_function_of(kernel.function_name(), kernel.id, code.id)) {
      const Load never_unloaded(ROCPROFILER_CODE_OBJECT_HOST_KERNEL_SYMBOL_REGISTER, *stub);
    }
  }
  return events;
}

void unload_code(CodeEvents* events) {
  events->object.unload();
  for (auto& symbol : events->symbols) symbol.unload();
  delete events;
}

}  // namespace furrow::amd::consumer

void furrow::sdk::watch_host_functions(void* hip_compiler_table) {
  using namespace amd;
  const Route& route = route_of(kCodeObject, ROCPROFILER_CODE_OBJECT_HOST_KERNEL_SYMBOL_REGISTER);
  // The table starts with its size in bytes.
  constexpr size_t kSlot = 1 + ROCPROFILER_HIP_COMPILER_API_ID___hipRegisterFunction;
  const uint64_t slots = *static_cast<const uint64_t*>(hip_compiler_table) / sizeof(void*);
  if (route.shape() == Route::Shape::kNobody || slots <= kSlot) return;
  void*& entry = static_cast<void**>(hip_compiler_table)[kSlot];
  // Not again, if the same table comes a second way.
  if (entry == nullptr ||
      (consumer::own_register_function != nullptr && consumer::own_register_function != entry))
    return;
  consumer::own_register_function =
      std::exchange(entry, reinterpret_cast<void*>(consumer::register_function));
}
