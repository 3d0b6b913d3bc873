#include "sdk/device/code_objects.h"

#include <list>
#include <unordered_map>

#include "sdk/device/devices.h"
#include "sdk/device/host_functions.h"
#include "sdk/device/loaded_code.h"
#include "sdk/device/open_event.h"
#include "sdk/device/per_process.h"
#include "sdk/device/runtime.h"
#include "sdk/device/watcher.h"
#include "sdk/recorder.h"

namespace furrow::sdk::device {
namespace {

constexpr CallSpec kLoadMark{Domain::kKernel, 5, 0, "code object loaded",
                             "u code_object,s device,a base,u bytes,u kernels"};
constexpr CallSpec kUnloadMark{Domain::kKernel, 1, 0, "code object unloaded", "u code_object"};
constexpr CallSpec kSymbolMark{
    Domain::kKernel, 6, 0, "kernel symbol",
    "u kernel_id,u code_object,a address,u sgprs,u vgprs,u accumulation_vgprs"};

// Those who heard of a load hear of the unload.
struct CodeObject {
  hsa::Handle executable;
  LoadedCode code;
  OpenEvent event;
  std::vector<OpenEvent> kernel_events;
};

struct CodeObjects {
  std::mutex mutex;
  std::list<CodeObject> loaded;
  std::unordered_map<uint64_t, KernelName> kernels;  // by kernel object
};

// The loader's symbol is that of the kernel's descriptor.
std::string_view function_name(const KernelSymbol& kernel) {
  constexpr std::string_view kSuffix = ".kd";
  std::string_view name = kernel.kernel_name;
  if (name.ends_with(kSuffix)) name.remove_suffix(kSuffix.size());
  return name;
}

void mark_load(const LoadedCode& code) {
  const auto& object = code.object;
  const std::array<uint64_t, kLoadMark.arg_count> args{
      object.code_object_id, static_cast<uint64_t>(device_of(object.hsa_agent.handle).number),
      object.load_base, object.load_size, code.kernels.size()};
  recorder()->mark(kLoadMark, object.uri, args.data());
  for (const KernelSymbol& kernel : code.kernels) {
    const std::array<uint64_t, kSymbolMark.arg_count> details{
        kernel.kernel_id,  kernel.code_object_id,  kernel.kernel_address.handle,
        kernel.sgpr_count, kernel.arch_vgpr_count, kernel.accum_vgpr_count};
    recorder()->mark(kSymbolMark, function_name(kernel), details.data());
  }
}

template <typename Payload>
OpenEvent tell_of_load(rocprofiler_code_object_operation_t operation, const Payload& payload) {
  Thread& thread = Thread::current();
  OpenEvent event;
  event.open(thread, kCodeObject, operation);
  event.call(thread, ROCPROFILER_CALLBACK_PHASE_LOAD, payload);
  return event;
}

void announce_load(CodeObject& object) {
  if (is_recorded(Domain::kKernel)) mark_load(object.code);
  object.event = tell_of_load(ROCPROFILER_CODE_OBJECT_LOAD, object.code.object);
  for (const KernelSymbol& kernel : object.code.kernels) {
    object.kernel_events.push_back(
        tell_of_load(ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER, kernel));
    if (std::optional<HostFunction> stub = host_function_of(function_name(kernel))) {
      stub->kernel_id = kernel.kernel_id;
      stub->code_object_id = kernel.code_object_id;
      tell_of_load(ROCPROFILER_CODE_OBJECT_HOST_KERNEL_SYMBOL_REGISTER, *stub);
    }
  }
}

void announce_unload(CodeObject& object) {
  Thread& thread = Thread::current();
  const auto tell = [&thread](OpenEvent& event, const auto& payload) {
    event.move_to(thread);
    event.call(thread, ROCPROFILER_CALLBACK_PHASE_UNLOAD, payload);
  };
  const LoadedCode& code = object.code;
  if (is_recorded(Domain::kKernel)) {
    recorder()->mark(kUnloadMark, code.object.uri, &code.object.code_object_id);
  }
  tell(object.event, code.object);
  for (size_t at = 0; at < code.kernels.size(); ++at)
    tell(object.kernel_events[at], code.kernels[at]);
}

hsa::Status freeze_executable(hsa::Handle executable, const char* options) {
  const hsa::Status status = runtime.executable_freeze(executable, options);
  if (status != hsa::kSuccess) return status;
  auto& objects = per_process<CodeObjects>();
  for (LoadedCode& code : code_of(executable)) {
    CodeObject object{executable, std::move(code), {}, {}};
    announce_load(object);
    const std::lock_guard lock(objects.mutex);
    for (const KernelSymbol& kernel : object.code.kernels) {
      objects.kernels[kernel.kernel_object] = {kernel.kernel_id, function_name(kernel)};
    }
    objects.loaded.push_back(std::move(object));
  }
  return status;
}

hsa::Status destroy_executable(hsa::Handle executable) {
  Watcher::get().catch_up();  // so that no record of a kernel follows its unload
  auto& objects = per_process<CodeObjects>();
  std::list<CodeObject> leaving;
  std::unique_lock lock(objects.mutex);
  for (auto next = objects.loaded.begin(); next != objects.loaded.end();) {
    const auto object = next++;
    if (object->executable != executable) continue;
    for (const KernelSymbol& kernel : object->code.kernels)
      objects.kernels.erase(kernel.kernel_object);
    leaving.splice(leaving.end(), objects.loaded, object);
  }
  lock.unlock();
  for (CodeObject& object : leaving) announce_unload(object);
  return runtime.executable_destroy(executable);
}

}  // namespace

void watch_code_objects() {
  if (!find_loader())
    return admit_gap("code objects or kernels' names, as the runtime has no loader");
  runtime.executable_freeze.replace_with(freeze_executable);
  runtime.executable_destroy.replace_with(destroy_executable);
}

void unload_code_objects() {
  auto& objects = per_process<CodeObjects>();
  std::unique_lock lock(objects.mutex);
  std::list<CodeObject> leaving = std::exchange(objects.loaded, {});
  lock.unlock();
  for (CodeObject& object : leaving) announce_unload(object);
}

void forget_kernels() {
  auto& objects = per_process<CodeObjects>();
  const std::lock_guard lock(objects.mutex);
  objects.kernels.clear();
}

KernelName find_kernel(uint64_t kernel_object) {
  auto& objects = per_process<CodeObjects>();
  const std::lock_guard lock(objects.mutex);
  const auto entry = objects.kernels.find(kernel_object);
  return entry != objects.kernels.end() ? entry->second : KernelName{};
}

}  // namespace furrow::sdk::device
