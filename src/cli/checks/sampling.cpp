#include <fmt/core.h>

#include "cli/checks/checks.h"
#include "record/sampler/sampler.h"

namespace furrow::cli {

Finding check_sampling() {
  using sampler::PerfEvent;
  if (const auto obstacle = sampler::obstacle_in_kernel()) return {false, "none: " + *obstacle};
  const std::optional<std::string> against_events = PerfEvent::obstacle();
  if (!against_events) {
    return {true, PerfEvent::sees_kernel()
                      ? "by perf events"
                      : "by perf events; time in the kernel is counted, with no stack"};
  }
  if (const auto against_ptrace = sampler::Stopper::obstacle()) {
    return {false, fmt::format("no native stacks of running threads: {}, and {}", *against_events,
                               *against_ptrace)};
  }
  return {false, "by ptrace, which costs more than perf events: " + *against_events};
}

}  // namespace furrow::cli
