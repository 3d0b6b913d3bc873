#include "rocprofiler/rocprofv3/classifier.h"

#include <algorithm>

#include "rocprofiler/kinds/kinds.h"
#include "trace/read/replay.h"

namespace furrow::rocprofv3 {
namespace {

// Upstream's name for the operation. Functions have their own.
std::string_view operation_of(const trace::Label& label) {
  const bool is_scratch = label.detail() == Detail::kScratch;
  switch (label.role()) {
    case Role::kKernel: return "KERNEL_DISPATCH_COMPLETE";
    case Role::kAllocate: return is_scratch ? "SCRATCH_MEMORY_ALLOC" : "MEMORY_ALLOCATION_ALLOCATE";
    case Role::kFree: return is_scratch ? "SCRATCH_MEMORY_FREE" : "MEMORY_ALLOCATION_FREE";
    case Role::kCopy: break;
    default: return label.operation->op;
  }
  switch (label.detail()) {
    case Detail::kHostToHost: return "MEMORY_COPY_HOST_TO_HOST";
    case Detail::kHostToDevice: return "MEMORY_COPY_HOST_TO_DEVICE";
    case Detail::kDeviceToHost: return "MEMORY_COPY_DEVICE_TO_HOST";
    case Detail::kDeviceToDevice: return "MEMORY_COPY_DEVICE_TO_DEVICE";
    default: return "";
  }
}

}  // namespace

Classifier::Classifier(const Job& job, trace::Trace& trace) : job_(job) {
  if (job.renames_kernels) trace::replay(trace, marks_);
}

const RecordType* Classifier::of(const trace::Event& event) {
  const trace::Label& label = *event.label;
  if (label.memo == nullptr) {
    const auto [entry, is_new] =
        known_.try_emplace({label.operation->domain, std::string(operation_of(label))});
    if (is_new) entry->second = find(label);
    label.memo = &entry->second;
  }
  const auto& type = *static_cast<const std::optional<RecordType>*>(label.memo);
  return type && job_.collects_at(event.start_ns) ? &*type : nullptr;
}

std::optional<RecordType> Classifier::find(const trace::Label& label) const {
  for (const Service& service : kServices) {
    if (!job_.kinds.contains(service.kind) ||
        label.operation->domain != furrow::name_of(spec_of(service.table).domain))
      continue;
    const auto names = sdk::operation_names(service.kind);
    const auto found = std::ranges::find(names, operation_of(label));
    if (found == names.end()) continue;
    const char* kind_name = "";
    rocprofiler_query_buffer_tracing_kind_name(service.kind, &kind_name, nullptr);
    RecordType type{service.table, service.kind, static_cast<size_t>(found - names.begin()),
                    kind_name,     *found,       {}};
    std::ranges::transform(kArgNames, type.positions.begin(),
                           [&](std::string_view arg) { return label.operation->position_of(arg); });
    return type;
  }
  return std::nullopt;
}

std::string_view Classifier::new_name_of(const RecordType& type, const trace::Thread& thread,
                                         const trace::Event& event) const {
  if (!job_.renames_kernels || type.table != Table::kKernel) return "";
  const std::string_view mark =
      marks_.of(*thread.process, type.value(event, Arg::kThread), event.correlation());
  return mark.empty() ? event.label->tag(kRangeTag) : mark;
}

std::string_view Classifier::name_of(const RecordType& type, const trace::Thread& thread,
                                     const trace::Event& event) {
  const trace::Label& label = *event.label;
  if (type.table == Table::kMarker) return label.name;
  if (type.table != Table::kKernel) return type.operation_name;
  if (const std::string_view name = new_name_of(type, thread, event); !name.empty()) return name;
  return name_ = KernelNames::of(label).formatted(job_);
}

KernelNames KernelNames::of(const trace::Label& kernel) {
  const std::string_view symbol = kernel.tag(kSymbolTag);
  return {symbol.empty() ? kernel.name : symbol, kernel.name};
}

std::string KernelNames::descriptor() const {
  return std::string(symbol) + (symbol.ends_with(".kd") ? "" : ".kd");
}

// The last word that is in no brackets.
std::string_view KernelNames::truncated() const {
  std::string_view rest = demangled;
  for (int depth = 0; !rest.empty(); rest.remove_suffix(1)) {
    const char last = rest.back();
    if (last == ')' || last == '>' || last == ']') {
      ++depth;
    } else if (depth > 0) {
      depth -= last == '(' || last == '<' || last == '[' ? 1 : 0;
    } else if (last != ' ') {
      break;
    }
  }
  return rest.empty() ? demangled : rest.substr(rest.find_last_of(" :") + 1);
}

std::string KernelNames::formatted(const Job& job) const {
  if (job.truncates_kernels) return std::string(truncated());
  return job.mangles_kernels ? descriptor() : std::string(demangled);
}

}  // namespace furrow::rocprofv3
