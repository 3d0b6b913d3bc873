#include "rocprofv3/sorts.h"

#include <algorithm>

#include "sdk/kinds.h"
#include "trace/replay.h"

namespace furrow::rocprofv3 {
namespace {

// Upstream's name for the operation, if the label is of that table's domain.
std::string_view operation_of(Table table, const trace::Label& label) {
  static const std::map<std::string_view, std::string_view> kByName = {
      {"host to host", "MEMORY_COPY_HOST_TO_HOST"},
      {"host to device", "MEMORY_COPY_HOST_TO_DEVICE"},
      {"device to host", "MEMORY_COPY_DEVICE_TO_HOST"},
      {"device to device", "MEMORY_COPY_DEVICE_TO_DEVICE"},
      {"allocate", "MEMORY_ALLOCATION_ALLOCATE"},
      {"free", "MEMORY_ALLOCATION_FREE"},
      {"allocate scratch", "SCRATCH_MEMORY_ALLOC"},
      {"free scratch", "SCRATCH_MEMORY_FREE"}};
  const std::string& op = label.operation->op;
  if (table == Table::kKernel) return op == "kernel" ? "KERNEL_DISPATCH_COMPLETE" : "";
  if (op != "copy" && op != "memory") return op;
  const auto found = kByName.find(label.name);
  return found != kByName.end() ? found->second : "";
}

}  // namespace

Sorts::Sorts(const Job& job, trace::Trace& trace) : job_(job) {
  if (job.renames_kernels) trace::replay(trace, marks_);
}

const Sort* Sorts::of(const trace::Event& event) {
  const trace::Label& label = *event.label;
  if (label.memo == nullptr) {
    const trace::OperationInfo& operation = *label.operation;
    const bool goes_by_name = operation.domain == furrow::name_of(Domain::kCopy) ||
                              operation.domain == furrow::name_of(Domain::kAlloc);
    const auto [entry, is_new] = known_.try_emplace(operation.domain + ' ' + operation.op + ' ' +
                                                    (goes_by_name ? label.name : ""));
    if (is_new) entry->second = find(label);
    label.memo = &entry->second;
  }
  const auto& sort = *static_cast<const std::optional<Sort>*>(label.memo);
  return sort && job_.collects_at(event.start_ns) ? &*sort : nullptr;
}

std::optional<Sort> Sorts::find(const trace::Label& label) const {
  for (const Service& service : kServices) {
    if (!job_.kinds.contains(service.kind) ||
        label.operation->domain != furrow::name_of(spec_of(service.table).domain))
      continue;
    const auto names = sdk::operation_names(service.kind);
    const auto found = std::ranges::find(names, operation_of(service.table, label));
    if (found == names.end()) continue;
    const char* kind_name = "";
    rocprofiler_query_buffer_tracing_kind_name(service.kind, &kind_name, nullptr);
    Sort sort{service.table, service.kind, static_cast<size_t>(found - names.begin()),
              kind_name,     *found,       {}};
    std::ranges::transform(kArgNames, sort.places.begin(),
                           [&](std::string_view arg) { return place_of(label, arg); });
    return sort;
  }
  return std::nullopt;
}

std::string_view Sorts::new_name_of(const Sort& sort, const trace::Thread& thread,
                                    const trace::Event& event) const {
  if (!job_.renames_kernels || sort.table != Table::kKernel) return "";
  const std::string_view mark =
      marks_.of(*thread.process, sort.value(event, Arg::kThread), event.correlation());
  return mark.empty() ? event.label->tag(kRangeTag) : mark;
}

std::string_view Sorts::name_of(const Sort& sort, const trace::Thread& thread,
                                const trace::Event& event) {
  const trace::Label& label = *event.label;
  if (sort.table == Table::kMarker) return label.name;
  if (sort.table != Table::kKernel) return sort.operation_name;
  if (const std::string_view name = new_name_of(sort, thread, event); !name.empty()) return name;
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

size_t place_of(const trace::Label& label, std::string_view arg) {
  const auto& args = label.operation->args;
  return static_cast<size_t>(std::ranges::find(args, arg, &trace::OperationInfo::Arg::name) -
                             args.begin());
}

}  // namespace furrow::rocprofv3
