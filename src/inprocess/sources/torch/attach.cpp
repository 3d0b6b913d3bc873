// Registers an observer as PyTorch is loaded. Its list of observers is made at first use, so that
// works before the library's constructors have run.
#include <utility>

#include "inprocess/recorder/session.h"
#include "inprocess/recorder/source.h"
#include "inprocess/sources/annotation/ranges.h"
#include "inprocess/sources/torch/gloo.h"
#include "inprocess/sources/torch/observer.h"

namespace furrow::torch {
namespace {

constinit bool is_attached = false;

template <typename Function>
bool find(const LoadedObject& library, std::string_view symbol, Function*& function) {
  function = reinterpret_cast<Function*>(library.function(symbol));
  return function != nullptr;
}

// Versions before 2.9 do not say which they are.
std::pair<uint32_t, uint32_t> version_of(const LoadedObject& library) {
  uint64_t (*abi_version)() = nullptr;
  if (!find(library, "aoti_torch_abi_version", abi_version)) return {};
  const uint64_t version = abi_version();
  return {version >> 56, version >> 48 & 0xff};
}

void attach_to(const LoadedObject& library, const LoadedObjects& loaded) {
  const auto refuse = [&](std::string_view why) {
    recorder::session::remark(Notice::kNotFollowed,
                              {"the PyTorch operators of ", library.title(), ", ", why});
  };
  if (std::exchange(is_attached, true)) return refuse("a second PyTorch in the process");
  if (const auto version = version_of(library); version > std::pair(kNewestMajor, kNewestMinor)) {
    return refuse((FixedText<128>() << "whose version " << version.first << "." << version.second
                                    << " is newer than this Furrow knows")
                      .view());
  }
  Library functions{};
  // The first came with the present layout.
  if (library.find("_ZN2at27getStepCallbacksUnlessEmptyENS_11RecordScopeE") == nullptr ||
      !find(library, "_ZN2at17addGlobalCallbackENS_22RecordFunctionCallbackE",
            functions.add_global_callback) ||
      !find(library, "_ZNK2at14RecordFunction4nameEv", functions.name) ||
      !find(library, "_ZNK2at14RecordFunction7isAsyncEv", functions.is_async)) {
    return refuse("whose version Furrow does not know; it needs 1.12 or later");
  }

  bool records_shapes = recorder::session::settings().records_shapes;
  if (records_shapes) {
    records_shapes = find(library, "_ZN5torch8profiler4impl10inputSizesERKN2at14RecordFunctionEb",
                          functions.input_sizes) &&
                     std::ranges::any_of(loaded.all(), [&](const LoadedObject& each) {
                       return find(each, "_ZdlPv", functions.operator_delete);
                     });
    if (!records_shapes) annotation::note_not_recorded("shapes with this version of PyTorch");
  }
  observe(functions, records_shapes);
  follow_gloo(library, loaded);
}

}  // namespace

void attach(const LoadedObjects& loaded) {
  for (const LoadedObject& library : loaded.fresh()) {
    if (library.soname().starts_with("libtorch_cpu.so") && annotation::join(Domain::kTorch))
      attach_to(library, loaded);
  }
}

}  // namespace furrow::torch
