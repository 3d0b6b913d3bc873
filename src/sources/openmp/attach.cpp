#include "sources/openmp/attach.h"

#include <algorithm>

#include "probe/libomp_alias.h"
#include "probe/sdk_loader.h"
#include "probe/session.h"
#include "sources/libgomp/attach.h"
#include "sources/openmp/libomp.h"
#include "sources/openmp/tool.h"

namespace furrow::openmp {
namespace {

using probe::LoadedObject;

bool is_wanted() { return is_recorded() || probe::tools_are_possible(); }

void report_untraced(const LoadedObject& runtime, std::string_view why) {
  if (!is_recorded()) return;
  probe::session::remark(Notice::kNotFollowed,
                         {"the OpenMP of ", runtime.title(), ", which ", why});
}

// It has no symbols to take, and is known by its messages. Few files import that function, so few
// are searched.
bool has_libgomp_built_in(const LoadedObject& object) {
  return object.imports("pthread_attr_setaffinity_np") && !libgomp::is_libgomp(object) &&
         object.has_constant("\nlibgomp: ");
}

}  // namespace

void attach(const probe::LoadedObjects& loaded) {
  if (std::ranges::any_of(loaded.fresh(), libgomp::is_libgomp) && is_wanted())
    libgomp::attach(loaded, {find_tool_for_libgomp, report_untraced});

  for (const LoadedObject& object : loaded.fresh()) {
    if (has_libgomp_built_in(object))
      report_untraced(object, "has libgomp built in; link it to the shared library");
    if (object.find("__kmpc_fork_call") == nullptr || !is_recorded()) continue;
    check_for_tool_in(loaded.all().front());
    interpose_libomp(object, loaded);
  }

  if (probe::needs_libomp_alias() && probe::session::join() && is_wanted() &&
      !probe::load_libomp_alias("")) {
    probe::session::remark(Notice::kOpenMpToolOff,
                           {"target regions need libomp.so; add its folder to LD_LIBRARY_PATH"});
  }
}

}  // namespace furrow::openmp
