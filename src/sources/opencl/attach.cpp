#include "sources/opencl/attach.h"

#include <dlfcn.h>

#include <atomic>
#include <bit>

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
  recorder->remark(Notice::kNotRecorded, text.view());
}

void report_second_loader(std::string_view path) {
  report_unrecorded(path, "a second loader in the process");
}

// Past the last slot if it is not one of OpenCL's functions.
size_t slot_named(std::string_view name) {
  size_t slot = name.starts_with("cl") ? 0 : Slots().size();
  while (slot < Slots().size() && name_of_slot(slot) != name) ++slot;
  return slot;
}

// Points the object's imports at `to`: those that are bound to `from`, or with none given, all.
bool rebind(const LoadedObject& object, const Slots* from, const Slots& to) {
  bool is_done = true;
  object.for_each_import([&](const LoadedObject::Import& import) {
    const size_t slot = slot_named(import.name);
    if (slot == to.size() || to[slot] == nullptr) return;
    if (from == nullptr || ((*from)[slot] != nullptr && *import.slot == (*from)[slot]))
      is_done &= object.rebind(import, to[slot]);
  });
  return is_done;
}

void redirect(const LoadedObject& loader, std::span<const LoadedObject> callers) {
  Slots originals{};
  for (const ElfW(Sym) & symbol : loader.symbols()) {
    const size_t slot = slot_named(loader.name_of(symbol));
    if (slot < originals.size() && loader.function_of(symbol) != nullptr)
      originals[slot] = loader.function_of(symbol);
  }
  if (originals[0] == nullptr) return;
  // Libraries that came and went unseen make an old one count as a newcomer.
  if (originals[0] == entrances()[0]) {
    attached_loader = reinterpret_cast<void*>(driver.clGetPlatformIDs);
    return;
  }
  lead_entrances_to(originals);
  attached_loader = originals[0];

  const Slots targets = entrances();
  bool is_done = rebind(loader, nullptr, originals);  // its calls to itself are not the program's
  for (const ElfW(Sym) & symbol : loader.symbols()) {
    const size_t slot = slot_named(loader.name_of(symbol));
    if (slot < originals.size() && loader.function_of(symbol) != nullptr)
      is_done &= loader.redefine(symbol, targets[slot]);
  }
  for (const LoadedObject& caller : callers) {
    if (&caller != &loader) is_done &= rebind(caller, &originals, targets);
  }
  if (!is_done) report_unrecorded(loader.path(), "since the system forbids redirecting its calls");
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

void notice_libraries(std::span<const LoadedObject> objects, size_t newcomers) {
  const auto holds_attached = [](const LoadedObject& each) {
    return each.contains(attached_loader);
  };
  // It may have been unloaded, and a newcomer may be where it was.
  if (attached_loader != nullptr &&
      std::ranges::none_of(objects.first(objects.size() - newcomers), holds_attached)) {
    attached_loader = nullptr;
  }
  for (const LoadedObject& object : objects.last(newcomers)) {
    if (!object.soname().starts_with(kLoaderLibrary) || !is_wanted()) continue;
    if (attached_loader == nullptr) {
      redirect(object, objects.last(newcomers));
    } else {
      report_second_loader(object.path());
    }
  }
  if (attached_loader == nullptr) return;
  for (const LoadedObject& object : objects.last(newcomers)) {
    if (only_takes_stock(object)) rebind(object, nullptr, std::bit_cast<Slots>(driver));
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
