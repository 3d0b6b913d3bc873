#include "import/amd/events.h"

#include "base/text.h"
#include "import/torch.h"
#include "trace/write/device_operation.h"

namespace furrow::import::amd {
namespace {

bool has_part(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// ROCm 6 names a whole range after the call that began it.
void add_marker(Recording& recording, const Thread& thread, const Call& call, Time start,
                Time end) {
  const std::string_view function = call.function;
  const std::string_view name = call.message.substr(0, call.message.find('\0'));
  const auto label = [&](Operation row, std::string_view text) {
    return recording.label(trace::StoredOperation::of(row), text);
  };
  if (has_part(function, "ProcessRange") || has_part(function, "RangeStart")) {
    recording.span(thread, label(operation("roctxRangeStartA"), name), start, end);
  } else if (has_part(function, "ThreadRange") || has_part(function, "RangePush") ||
             (!function.starts_with("roctx") && start != end)) {
    recording.range(thread, label(operation("roctxRangePushA"), name.empty() ? function : name),
                    start, end, {}, {kAnnotationDepth});
  } else {
    recording.mark(thread, label(operation("roctxMarkA"), name.empty() ? function : name), start);
  }
}

}  // namespace

bool is_marker(std::string_view kind) { return has_part(lowered(kind), "marker"); }

void add_call(Recording& recording, const Thread& thread, const Call& call, Time start, Time end) {
  constexpr auto kApis = std::to_array<std::pair<std::string_view, Domain>>({
      {"hip", Domain::kHip},
      {"hsa", Domain::kHsa},
      {"rccl", Domain::kRccl},
      {"mpi", Domain::kMpi},
  });
  if (is_marker(call.kind)) return add_marker(recording, thread, call, start, end);
  // The Systems Profiler has "rocm_hip_api" for rocprofv3's "HIP_RUNTIME_API".
  const std::string kind = replaced(lowered(call.kind), "rocm_", "");
  for (const auto& [prefix, domain] : kApis) {
    if (!kind.starts_with(prefix)) continue;
    return recording.range(thread, recording.call(domain, call.function), start, end,
                           std::array{call.correlation},
                           {kCallDepth + (domain == Domain::kHsa ? 1U : 0U)});
  }
  static const trace::StoredOperation kRange(Domain::kUser, Shape::kRange, "range", "",
                                             Role::kAnnotation);
  std::string text(call.function.substr(0, call.function.find('\0')));
  trace::add_tag(text, kCategoryTag,
                 call.kind.substr(0, std::min(call.kind.find('\0'), kMaxTagBytes)));
  recording.range(thread, recording.label(kRange, text), start, end);
}

void add_memory_change(Recording& recording, const Thread& thread, const MemoryChange& change,
                       Time start, Time end) {
  const std::string_view name = name_of(change.action);
  const trace::StoredOperation& operation =
      recording.operation(trace::device_operation(Domain::kAlloc, name));
  recording.range(thread, recording.label(operation, name), start, end,
                  std::array{change.bytes, change.correlation, change.address,
                             static_cast<uint64_t>(change.device)},
                  {kCallDepth + 2});
}

void add_copy(Recording& recording, Process& process, CopyLaunch copy, Time start, Time end,
              uint32_t launcher) {
  copy.device = copy.destination_device != kHost ? copy.destination_device : copy.source_device;
  copy.queue = 0;
  process.queues.try_emplace({trace::TrackKind::kQueue, copy.device, 0}, "copies");
  recording.copy(process, copy, start, end, {"", launcher});
}

Rank rank_of(uint64_t number, uint64_t size) {
  if (size < 2 || size > kMostRanks || number >= size) return {};
  return {static_cast<uint32_t>(number), static_cast<uint32_t>(size)};
}

}  // namespace furrow::import::amd
