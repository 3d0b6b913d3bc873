#include "import/otf2/regions.h"

#include "trace/read/known_names.h"

namespace furrow::import::otf2 {
namespace {

// Teams has the parallel regions. A critical or ordered region is a wait until its block begins.
std::optional<Operation> construct_of(uint64_t role) {
  switch (role) {
    case OTF2_REGION_ROLE_LOOP: return construct("work", "loop");
    case OTF2_REGION_ROLE_SECTIONS: return construct("work", "sections");
    case OTF2_REGION_ROLE_WORKSHARE: return construct("work", "workshare");
    case OTF2_REGION_ROLE_SINGLE_SBLOCK: return construct("work", "single_executor");
    case OTF2_REGION_ROLE_MASTER: return construct("masked");
    case OTF2_REGION_ROLE_TASK:
    case OTF2_REGION_ROLE_TASK_UNTIED: return construct("task");
    case OTF2_REGION_ROLE_TASK_WAIT: return construct("sync_region_wait", "taskwait");
    case OTF2_REGION_ROLE_BARRIER: return construct("sync_region_wait", "barrier");
    case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
      return construct("sync_region_wait", "barrier_implicit");
    case OTF2_REGION_ROLE_CRITICAL: return construct("mutex_acquire", "critical");
    case OTF2_REGION_ROLE_CRITICAL_SBLOCK: return construct("mutex_acquired", "critical");
    case OTF2_REGION_ROLE_ORDERED: return construct("mutex_acquire", "ordered");
    case OTF2_REGION_ROLE_ORDERED_SBLOCK: return construct("mutex_acquired", "ordered");
    case OTF2_REGION_ROLE_ATOMIC: return construct("mutex_acquired", "atomic");
    default: return std::nullopt;
  }
}

std::optional<Domain> library_of(const Region& region, std::string_view name) {
  switch (region.paradigm) {
    case OTF2_PARADIGM_MPI: return Domain::kMpi;
    case OTF2_PARADIGM_CUDA: return Domain::kCuda;
    case OTF2_PARADIGM_HIP: return Domain::kHip;
    case OTF2_PARADIGM_OPENCL: return Domain::kOpenCl;
    // EZTrace gives its regions no true paradigm. MPI's standard reserves the prefix.
    default: return name.starts_with("MPI_") ? std::optional(Domain::kMpi) : std::nullopt;
  }
}

}  // namespace

std::string file_name_in(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1, kMaxTagBytes));
}

trace::Place Regions::place_of(const Region& region) const {
  trace::Place place{std::string(definitions_.text(region.name).substr(0, kMaxNameBytes))};
  // With no line, the file is only the name of a library.
  if (region.line != 0 && !definitions_.text(region.file).empty()) {
    place.file = file_name_in(definitions_.text(region.file));
    place.line = static_cast<uint32_t>(region.line);
  }
  if (region.paradigm == OTF2_PARADIGM_OPENMP || library_of(region, place.function))
    place.layer = trace::Layer::kRuntime;
  return place;
}

Meaning Regions::of(const Region& region) {
  Meaning& known = meanings_[&region];
  if (known.label == LabelId{}) known = meaning_of(region);
  return known;
}

Meaning Regions::as(Operation row, const Region* region) {
  Meaning& known = constructs_[{row, region}];
  if (known.label != LabelId{}) return known;
  const OperationSpec& spec = spec_of(row);
  trace::OperationInfo info{std::string(name_of(spec.domain)),
                            std::string(spec.op),
                            std::string(spec.kind),
                            Shape::kRange,
                            {}};
  // Nothing tells a loop's count or a task's id.
  const bool has_args = !is_any_of(spec.role, Role::kWorkshare, Role::kAlone, Role::kTask);
  for (size_t at = 0; has_args && at < spec.arg_count(); ++at)
    info.args.push_back({std::string(spec.args[at].name), spec.args[at].type});
  info.set_role(spec.role, spec.detail);

  trace::Place place;
  if (region != nullptr) place = place_of(*region);
  if (place.line != 0) place.function.clear();  // which only says the same, as "!$omp for @a.c:9"
  place.layer = trace::Layer::kProgram;
  return known = {recording_.label(recording_.operation({spec.domain, info}),
                                   trace::label_text(spec.title, place)),
                  spec.role};
}

Meaning Regions::of_call(Domain domain, std::string_view function) {
  const auto info = std::make_shared<trace::OperationInfo>(trace::OperationInfo{
      std::string(name_of(domain)), std::string(function), "", Shape::kRange, {}});
  if (domain != Domain::kMpi) info->args = {{std::string(kCorrelationArg), ArgType::kCorrelation}};
  trace::Label named;
  named.operation = info;
  named.name = function;
  trace::infer_role(named, *info);
  return {recording_.label(recording_.operation({domain, *info}), function), info->role};
}

Meaning Regions::plain(Domain domain, std::string_view op, Role role, std::string_view text) {
  return {recording_.label(recording_.operation({domain, Shape::kRange, op, "", role}), text),
          role};
}

Meaning Regions::meaning_of(const Region& region) {
  trace::Place place = place_of(region);
  if (place.function.empty()) place.function = "(unnamed)";
  const std::string& name = place.function;
  const std::optional<Domain> library = library_of(region, name);
  // Score-P has NVTX's and ROCTx's ranges under their runtime's paradigm.
  const bool is_annotation = library != Domain::kMpi && region.role == OTF2_REGION_ROLE_CODE;
  if (library && !is_annotation) return of_call(*library, name);

  switch (region.paradigm) {
    case OTF2_PARADIGM_OPENMP:
      if (const std::optional<Operation> row = construct_of(region.role)) return as(*row, &region);
      return plain(Domain::kOpenMp, "region", Role::kOther, name);
    case OTF2_PARADIGM_MEASUREMENT_SYSTEM:
      return plain(Domain::kUser, "measurement", Role::kOther, name);
    // The user has chosen which functions are instrumented, so findings name them as they do
    // ranges.
    case OTF2_PARADIGM_COMPILER:
    case OTF2_PARADIGM_SAMPLING:
      return plain(Domain::kUser, "function", Role::kAnnotation, trace::label_text("", place));
    default: break;
  }
  if (region.role == OTF2_REGION_ROLE_THREAD_WAIT)
    return plain(Domain::kUser, "call", Role::kWait, name);
  const bool is_call =
      region.role == OTF2_REGION_ROLE_WRAPPER || region.role == OTF2_REGION_ROLE_FILE_IO ||
      region.role == OTF2_REGION_ROLE_FILE_IO_METADATA ||
      region.role == OTF2_REGION_ROLE_THREAD_CREATE || region.role == OTF2_REGION_ROLE_ALLOCATE ||
      region.role == OTF2_REGION_ROLE_REALLOCATE || region.role == OTF2_REGION_ROLE_DEALLOCATE;
  if (is_call) return plain(Domain::kUser, "call", Role::kCall, name);
  // A place would become part of the name that the user gave it.
  std::string text = name;
  if (place.line != 0) trace::add_tag(text, "source", place.source());
  return plain(Domain::kUser, "region", Role::kAnnotation, text);
}

}  // namespace furrow::import::otf2
