// A runtime with OMPT finds the recorder by itself. This sees to libgomp, and to what LLVM's
// runtime does not report.
#include <algorithm>

#include "inprocess/recorder/sdk_loader.h"
#include "inprocess/recorder/session.h"
#include "inprocess/recorder/source.h"
#include "inprocess/sources/libgomp/attach.h"
#include "inprocess/sources/openmp/tool.h"
#include "inprocess/support/libomp_alias.h"

namespace furrow::openmp {
namespace {

bool is_wanted() { return is_recorded() || recorder::tools_are_possible(); }

void report_untraced(const LoadedObject& runtime, std::string_view why) {
  if (!is_recorded()) return;
  recorder::session::remark(Notice::kNotFollowed,
                            {"the OpenMP of ", runtime.title(), ", which ", why});
}

// It has no symbols to take, and is known by its messages. Few files import that function, so few
// are searched.
bool has_libgomp_built_in(const LoadedObject& object) {
  return object.imports("pthread_attr_setaffinity_np") && !libgomp::is_libgomp(object) &&
         object.has_constant("\nlibgomp: ");
}

constinit bool has_libgomp = false;

// Its calls go to libgomp, which is loaded with it at the latest.
bool has_openacc(const LoadedObject& object) {
  return has_libgomp &&
         (object.imports("GOACC_parallel_keyed") || object.imports("GOACC_parallel"));
}

}  // namespace

void attach(const LoadedObjects& loaded) {
  if (std::ranges::any_of(loaded.fresh(), libgomp::is_libgomp)) {
    has_libgomp = true;
    if (is_wanted()) libgomp::attach(loaded, {find_tool_for_libgomp, report_untraced});
  }

  for (const LoadedObject& object : loaded.fresh()) {
    if (has_libgomp_built_in(object))
      report_untraced(object, "has libgomp built in; link it to the shared library");
    if (is_recorded() && has_openacc(object))
      recorder::session::remark(Notice::kNotFollowed, {"the OpenACC of ", object.title()});
    if (object.find("__kmpc_fork_call") == nullptr || !is_recorded()) continue;
    check_for_tool_in(loaded.all().front());
    interpose_libomp(object, loaded);
  }

  if (needs_libomp_alias() && recorder::session::join() && is_wanted() && !load_libomp_alias("")) {
    recorder::session::remark(Notice::kOpenMpToolOff,
                              {"target regions need libomp.so; add its folder to LD_LIBRARY_PATH"});
  }
}

}  // namespace furrow::openmp
