#include "inprocess/recorder/source.h"

#include <algorithm>

#include "inprocess/recorder/session.h"

namespace furrow::recorder {
namespace {

bool is_wanted(const InterposedApi& api) {
  return (session::settings().domains & api.domains) != 0;
}

bool is_needed(const InterposedApi& api) {
  return session::join() && (api.is_always_needed || is_wanted(api));
}

bool is_library_of(const InterposedApi& api, const LoadedObject& object) {
  return api.symbol.empty() ? object.soname().starts_with(api.soname)
                            : object.find(api.symbol) != nullptr;
}

// The one that has been interposed, or null.
const LoadedObject* taken_library(const InterposedApi& api, const LoadedObjects& loaded) {
  const auto found = std::ranges::find_if(loaded.all(), [&api](const LoadedObject& each) {
    return is_library_of(api, each) && std::ranges::any_of(api.hooks(), [&each](const Hook& hook) {
             return hook.wrapper != nullptr && !hook.name.empty() &&
                    each.function(hook.name) == hook.wrapper;
           });
  });
  return found != loaded.all().end() ? &*found : nullptr;
}

}  // namespace

void InterposedApi::report_untraced(const Module& library, std::string_view why) const {
  if (is_wanted(*this))
    session::remark(Notice::kNotFollowed,
                    {"the ", title, " calls to ", library.title(), ", ", why});
}

void InterposedApi::report_second(const Module& library) const {
  report_untraced(library, (FixedText<64>() << "a second " << noun << " in the process").view());
}

bool interpose_api(const InterposedApi& api, const LoadedObjects& loaded) {
  bool has_taken_one = false;
  for (const LoadedObject& library : loaded.fresh()) {
    if (!is_library_of(api, library) || !is_needed(api)) continue;
    if (const LoadedObject* taken = taken_library(api, loaded)) {
      if (taken != &library) api.report_second(library);
    } else if (api.prepare == nullptr || api.prepare(library)) {
      has_taken_one = true;
      if (!interpose(library, api.hooks(), loaded))
        api.report_untraced(library, "which this system forbids redirecting");
    }
  }
  for (const LoadedObject& caller : loaded.fresh()) {
    if (api.is_unrecorded_caller == nullptr || !api.is_unrecorded_caller(caller) || !is_needed(api))
      continue;
    if (const LoadedObject* taken = taken_library(api, loaded))
      bypass(caller, *taken, api.hooks(), loaded);
  }
  return has_taken_one;
}

}  // namespace furrow::recorder
