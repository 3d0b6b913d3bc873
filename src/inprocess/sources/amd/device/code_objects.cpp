#include "inprocess/sources/amd/device/code_objects.h"

#include <list>
#include <unordered_map>

#include "inprocess/sources/amd/device/poller.h"
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/sources/amd/globals.h"
#include "inprocess/sources/amd/recorder.h"

namespace furrow::amd {
namespace {

constexpr CallSpec kLoadMark{
    Domain::kKernel, 5, 0, "code object loaded", "u code_object,s device,a base,u bytes,u kernels",
    Role::kCodeLoad};
constexpr CallSpec kUnloadMark = {Domain::kKernel, 1,           0, "code object unloaded",
                                  "u code_object", Role::kOther};
constexpr CallSpec kSymbolMark{
    Domain::kKernel,
    6,
    0,
    "kernel symbol",
    "u kernel_id,u code_object,a address,u sgprs,u vgprs,u accumulation_vgprs",
    Role::kKernelSymbol};

struct CodeObject {
  hsa::Handle executable;
  LoadedCode code;
  consumer::CodeEvents* events;
};

struct CodeObjects {
  std::list<CodeObject> loaded;
  std::unordered_map<uint64_t, KernelName> kernels;  // by kernel object
};

void mark_load(const LoadedCode& code) {
  const std::array<uint64_t, kLoadMark.arg_count> args{
      code.id, static_cast<uint64_t>(device_of(code.agent).number), code.base, code.bytes,
      code.kernels.size()};
  recorder()->mark(kLoadMark, code.uri, args.data());
  for (const KernelSymbol& kernel : code.kernels) {
    const std::array<uint64_t, kSymbolMark.arg_count> details{
        kernel.id, code.id, kernel.address, kernel.sgprs, kernel.vgprs, kernel.accumulation_vgprs};
    recorder()->mark(kSymbolMark, kernel.function_name(), details.data());
  }
}

void announce_unloads(const std::list<CodeObject>& leaving) {
  for (const auto& [executable, code, events] : leaving) {
    if (is_recorded(Domain::kKernel)) recorder()->mark(kUnloadMark, code.uri, &code.id);
    consumer::unload_code(events);
  }
}

hsa::Status freeze_executable(hsa::Handle executable, const char* options) {
  const hsa::Status status = runtime.executable_freeze(executable, options);
  if (status != hsa::kSuccess) return status;
  for (LoadedCode& code : code_of(executable)) {
    if (is_recorded(Domain::kKernel)) mark_load(code);
    consumer::CodeEvents* events = consumer::load_code(code);
    const Locked<CodeObjects> objects;
    for (const KernelSymbol& kernel : code.kernels) {
      objects->kernels[kernel.kernel_object] = {kernel.id, kernel.function_name()};
    }
    objects->loaded.push_back({executable, std::move(code), events});
  }
  return status;
}

std::list<CodeObject> take_code_of(hsa::Handle executable) {
  const Locked<CodeObjects> objects;
  std::list<CodeObject> leaving;
  for (auto next = objects->loaded.begin(); next != objects->loaded.end();) {
    const auto object = next++;
    if (object->executable != executable) continue;
    for (const KernelSymbol& kernel : object->code.kernels)
      objects->kernels.erase(kernel.kernel_object);
    leaving.splice(leaving.end(), objects->loaded, object);
  }
  return leaving;
}

hsa::Status destroy_executable(hsa::Handle executable) {
  Poller::get().catch_up();  // so that no record of a kernel follows its unload
  announce_unloads(take_code_of(executable));
  return runtime.executable_destroy(executable);
}

}  // namespace

void watch_code_objects() {
  if (runtime.system_get_major_extension_table(hsa::kLoaderExtension, 1, sizeof loader, &loader) !=
      hsa::kSuccess)
    return report_unrecorded("code objects or kernels' names, as the runtime has no loader");
  runtime.executable_freeze.replace_with(freeze_executable);
  runtime.executable_destroy.replace_with(destroy_executable);
}

void unload_code_objects() {
  const std::list<CodeObject> leaving = std::exchange(Locked<CodeObjects>()->loaded, {});
  announce_unloads(leaving);
}

void forget_kernels() { Locked<CodeObjects>()->kernels.clear(); }

KernelName find_kernel(uint64_t kernel_object) {
  const Locked<CodeObjects> objects;
  const auto entry = objects->kernels.find(kernel_object);
  return entry != objects->kernels.end() ? entry->second : KernelName{};
}

}  // namespace furrow::amd
