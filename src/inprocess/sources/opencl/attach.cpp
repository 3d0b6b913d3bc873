// Gets between a program and OpenCL's loader.
//
// Interposing the loader works with those that know no layers, such as NVIDIA's, and where there is
// no driver. A loader that is linked into the program has no dynamic symbols, and takes this
// library as a layer.
#include <atomic>

#include "inprocess/recorder/session.h"
#include "inprocess/recorder/source.h"
#include "inprocess/sources/opencl/calls.h"
#include "inprocess/sources/opencl/driver.h"

namespace furrow::opencl {
namespace {

// Some code of the loader that the wrappers lead to.
constinit std::atomic<const void*> attached_loader{nullptr};

// hwloc lists OpenCL's devices in every MPI program, though few of them use any.
bool is_hwloc(const LoadedObject& object) {
  return object.file_name().find("hwloc") != std::string_view::npos;
}

std::span<const Hook> hooks() {
  recorder = furrow_recorder_link();
  return wrapper_table().hooks();
}

bool prepare(const LoadedObject& loader);

constexpr recorder::InterposedApi kApi = {
    .domains = served_by(Domain::kOpenCl),
    .title = "OpenCL",
    .hooks = hooks,
    .soname = kLoaderLibrary,
    .noun = "loader",
    .prepare = prepare,
    .is_unrecorded_caller = is_hwloc,
};

bool prepare(const LoadedObject& loader) {
  const bool has_layer = attached_loader != nullptr;
  if (has_layer) kApi.report_second(loader);
  return !has_layer;
}

}  // namespace

void attach(const LoadedObjects& loaded) {
  // It may have been unloaded, and another library may be where it was.
  const auto holds_attached = [](const LoadedObject& each) {
    return each.contains(attached_loader) &&
           (!each.soname().starts_with(kLoaderLibrary) || is_interposed(each, "clGetPlatformIDs"));
  };
  if (attached_loader != nullptr && std::ranges::none_of(loaded.all(), holds_attached))
    attached_loader = nullptr;

  if (!recorder::interpose_api(kApi, loaded)) return;
  lead_wrappers_to_driver();
  attached_loader = reinterpret_cast<const void*>(driver.clGetPlatformIDs);
}

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_uint question, size_t room,
                                                                void* value, size_t* size) {
  constexpr std::array<cl_uint, 1> kVersion = {100};
  constexpr std::array kName = std::to_array("Furrow");
  if (question == kLayerApiVersion)
    return reply(std::as_bytes(std::span(kVersion)), room, value, size);
  if (question == kLayerName) return reply(std::as_bytes(std::span(kName)), room, value, size);
  return kInvalidValue;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint count, void* const* target,
                                                             cl_uint* own_count,
                                                             void* const** own) {
  if (target == nullptr || own_count == nullptr || own == nullptr) return kInvalidValue;
  recorder = furrow_recorder_link();
  if (recorder == nullptr || (recorder::session::settings().domains & kApi.domains) == 0)
    return kInvalidOperation;
  const void* caller = __builtin_return_address(0);
  if (const void* earlier = nullptr; !attached_loader.compare_exchange_strong(earlier, caller)) {
    const Module loader = module_at(caller);
    if (loader && !loader.contains(earlier)) kApi.report_second(loader);
    return kInvalidOperation;
  }

  Slots originals{};
  *own_count = std::min(count, static_cast<cl_uint>(originals.size()));
  std::copy_n(target, *own_count, originals.begin());
  driver = std::bit_cast<Dispatch>(originals);
  lead_wrappers_to_driver();
  *own = wrapper_table().wrappers.data();
  return kSuccess;
}

}  // namespace furrow::opencl
