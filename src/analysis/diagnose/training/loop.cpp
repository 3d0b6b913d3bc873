#include "analysis/diagnose/training/loop.h"

namespace furrow::analysis {
namespace {

Stretches times_of(const std::vector<ThreadLog::Call>& calls) {
  return joined({calls.begin(), calls.end()}, {});
}

const RangeName* longest_name_in(const std::vector<ThreadLog::Call>& calls) {
  std::map<RangeName, std::pair<uint64_t, const RangeName*>> times;
  for (const ThreadLog::Call& call : calls) {
    auto& [ns, name] = times[*call.name];
    ns += call.length();
    name = call.name;
  }
  return std::ranges::max_element(times, {}, [](const auto& each) { return each.second.first; })
      ->second.second;
}

// Where another thread fetches batches ahead, the loop waits for one in the gaps between its
// operators that end just as a fetch does.
Stretches waits_for_fetches(const Stretches& gaps, const std::vector<ThreadLog::Call>& fetches) {
  constexpr uint64_t kWakingNs = 2'000'000;
  Stretches waits;
  for (const ThreadLog::Call& fetch : fetches) {
    for (const trace::Window gap : touching(gaps, {fetch.to_ns, fetch.to_ns + 1})) {
      if (gap.to_ns - fetch.to_ns <=
          std::min(gap.length() / 2, std::max(kWakingNs, gap.length() / 10)))
        waits.push_back({std::max(gap.from_ns, fetch.from_ns), fetch.to_ns});
    }
  }
  return waits;
}

// The short gaps in a backward pass are a part of it, unless an optimizer or a fetch runs there.
Stretches passes_of(const Stretches& backward, const ThreadLog& own) {
  const Stretches others = joined(times_of(own.updates), times_of(own.fetches));
  Stretches passes;
  for (const trace::Window each : backward) {
    const trace::Window gap{passes.empty() ? 0 : passes.back().to_ns, each.from_ns};
    if (passes.empty() || gap.length() > kBetweenOperatorsNs || !touching(others, gap).empty()) {
      passes.push_back(each);
    } else {
      passes.back().to_ns = each.to_ns;
    }
  }
  return passes;
}

// An optimizer that is given a closure runs the forward pass itself. Operators between the backward
// pass and an optimizer, such as those that clip gradients, count as its own.
Stretches optimizer_time(const ThreadLog& log, const Stretches& backward) {
  Stretches times;
  uint64_t last_ns = 0;
  for (const ThreadLog::Call& update : log.updates) {
    const auto passes = touching(backward, {last_ns, update.to_ns});
    const uint64_t from_ns =
        passes.empty() ? update.from_ns : std::min(passes.back().to_ns, update.to_ns);
    times.push_back({std::max(from_ns, update.from_ns), update.to_ns});
    if (from_ns < update.from_ns) {
      const trace::Window before{from_ns, update.from_ns};
      for (const trace::Window each : touching(log.forward, before))
        times.push_back({before.clamp(each.from_ns), before.clamp(each.to_ns)});
    }
    last_ns = update.to_ns;
  }
  return times;
}

void give_each_instant_one_part(Loop& loop) {
  Stretches taken;
  loop.parts.back() = {trace::Window()};
  for (Stretches& part : loop.parts) {
    part = without(joined(std::move(part), {}), taken);
    taken = joined(std::move(taken), part);
  }
}

}  // namespace

StepParts Loop::parts_of(trace::Window time) const {
  StepParts sums;
  for (const StepPartName& each : kStepParts)
    sums[each.part] = overlap_of((*this)[each.part], time);
  return sums;
}

std::optional<Loop> find_loop(const trace::Trace& trace, const LoopLog& log) {
  const auto claim = [](const auto& entry) {
    const ThreadLog& of = entry.second;
    return std::tuple(of.marks.size(), of.updates.size(), of.operators, of.fetches.size());
  };
  if (log.threads.empty()) return std::nullopt;
  const auto& [index, own] = *std::ranges::max_element(log.threads, {}, claim);
  Loop loop;
  loop.thread = &trace.threads[index];
  loop.log = &own;
  const auto add = [&loop](StepPart part, const Stretches& times) {
    Stretches& all = loop.parts[static_cast<size_t>(part)];
    all = joined(std::move(all), times);
  };

  // With a device, the backward pass has threads of its own, for which the loop's waits.
  for (const auto& [other_index, other] : log.threads) {
    if (other_index != index && (other.backward.empty() || !other.updates.empty())) continue;
    add(StepPart::kBackward, other.backward);
    add(StepPart::kCommunication, other.communication);
    add(StepPart::kDeviceWait, other.device_waits);
  }
  const Stretches backward = passes_of(loop[StepPart::kBackward], own);
  add(StepPart::kBackward, backward);
  add(StepPart::kForward, own.forward);
  add(StepPart::kOptimizer, optimizer_time(own, backward));
  add(StepPart::kData, times_of(own.fetches));
  if (!own.fetches.empty()) loop.loader = longest_name_in(own.fetches);
  give_each_instant_one_part(loop);

  for (const auto& [other_index, other] : log.threads) {
    if (loop.loader != nullptr || other.fetches.empty() || own.forward.empty()) continue;
    loop.loader = longest_name_in(other.fetches);
    add(StepPart::kData, waits_for_fetches(loop[StepPart::kOther], other.fetches));
    give_each_instant_one_part(loop);
  }

  loop.is_marked = !own.marks.empty();
  loop.steps = loop.is_marked ? own.marks : steps_by_optimizer(own, backward);
  loop.is_ended_by_optimizer = !loop.is_marked && !loop.steps.empty();
  if (loop.steps.empty()) loop.steps = steps_by_loader(own, backward);
  if (loop.steps.empty() && loop.loader == nullptr) return std::nullopt;
  return loop;
}

}  // namespace furrow::analysis
