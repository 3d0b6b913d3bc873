#include "sources/opencl/attach.h"

#include <dlfcn.h>

#include <atomic>

#include "probe/interposer.h"
#include "probe/system.h"
#include "sources/opencl/calls.h"
#include "sources/opencl/driver.h"

namespace furrow::opencl {
namespace {

using probe::LoadedObject;

// Some code of the loader that the entrances lead to.
constinit std::atomic<const void*> attached_loader{nullptr};

bool is_wanted() {
  recorder = furrow_recorder_link();
  return recorder != nullptr && std::ranges::any_of(std::array{Domain::kOpenCl, Domain::kKernel,
                                                               Domain::kCopy, Domain::kAlloc},
                                                    recorder->records);
}

void report_unrecorded(std::string_view path, std::string_view reason) {
  probe::FixedText<512> text;
  text << "OpenCL through " << path << ", " << reason;
  recorder->remark(Notice::kNotFollowed, text.view());
}

void report_second_loader(std::string_view path) {
  report_unrecorded(path, "a second loader in the process");
}

FURROW_SPARSE constinit Slots originals_of_loader{};
FURROW_SPARSE constinit std::array<probe::Hook, Slots().size()> hooks{};

bool is_attached(const LoadedObject& object) {
  return probe::is_interposed(object, name_of_slot(0));
}

void take_over(const LoadedObject& loader, const probe::LoadedObjects& loaded) {
  for (size_t slot = 0; slot < hooks.size(); ++slot)
    hooks[slot] = {name_of_slot(slot), entrances()[slot], &originals_of_loader[slot]};
  if (!probe::interpose(loader, hooks, loaded))
    report_unrecorded(loader.path(), "since the system forbids redirecting its calls");
  lead_entrances_to(originals_of_loader);
  attached_loader = originals_of_loader[0];
}

// hwloc lists OpenCL's devices in every MPI program, though few of them use any.
bool only_takes_stock(const LoadedObject& object) {
  const std::string_view path = object.path();
  return path.find("hwloc", path.rfind('/') + 1) != std::string_view::npos;
}

Dl_info object_at(const void* code) {
  Dl_info info{};
  dladdr(code, &info);
  return info;
}

}  // namespace

void attach(const probe::LoadedObjects& loaded) {
  // It may have been unloaded, and another library may be where it was.
  const auto holds_attached = [](const LoadedObject& each) {
    return each.contains(attached_loader) &&
           (!each.soname().starts_with(kLoaderLibrary) || is_attached(each));
  };
  if (attached_loader != nullptr && std::ranges::none_of(loaded.all(), holds_attached))
    attached_loader = nullptr;

  for (const LoadedObject& object : loaded.fresh()) {
    if (!object.soname().starts_with(kLoaderLibrary) || is_attached(object) || !is_wanted())
      continue;
    if (attached_loader == nullptr) {
      take_over(object, loaded);
    } else {
      report_second_loader(object.path());
    }
  }
  for (const LoadedObject& object : loaded.fresh()) {
    if (!only_takes_stock(object)) continue;
    const auto loader = std::ranges::find_if(loaded.all(), is_attached);
    if (loader != loaded.all().end()) probe::bypass(object, *loader, hooks, loaded);
  }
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
  if (!is_wanted()) return kInvalidOperation;
  const void* caller = __builtin_return_address(0);
  if (const void* earlier = nullptr; !attached_loader.compare_exchange_strong(earlier, caller)) {
    const Dl_info loader = object_at(caller);
    if (loader.dli_fbase != object_at(earlier).dli_fbase && loader.dli_fname != nullptr)
      report_second_loader(loader.dli_fname);
    return kInvalidOperation;
  }

  static constinit Slots table{};
  Slots originals{};
  *own_count = std::min(count, static_cast<cl_uint>(originals.size()));
  std::copy_n(target, *own_count, originals.begin());
  lead_entrances_to(originals);
  table = entrances();
  *own = table.data();
  return kSuccess;
}

}  // namespace furrow::opencl
