// A device has nothing to do while the host is busy with something else.
#include <fmt/core.h>

#include "analysis/diagnose/findings/devices.h"
#include "base/text.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

enum class IdlePlace : uint8_t { kInRange, kBeforeWork, kBeforeQueuedWork };

struct LongGaps {
  Gaps gaps;
  ByName<uint64_t> before;     // by the work that follows
  ByName<uint64_t> functions;  // of the program's, where the trace has them as ranges
  bool has_calls = false;
};

const char* advice_on_idling(const RangeName& name, IdlePlace place, bool has_culprit,
                             bool has_calls) {
  if (place == IdlePlace::kBeforeQueuedWork) {
    return "See what its stream waits for: an event of another device, or another process on the "
           "same one. Work that is missing from the trace looks the same.";
  }
  if (place == IdlePlace::kBeforeWork && !has_culprit && !has_calls)
    return "Launch this work earlier; a trace with the runtime's calls would show the cause.";
  if (place == IdlePlace::kBeforeWork && !has_culprit)
    return "Launch this work earlier; a range around what the host does before it would name the "
           "cause.";
  if (place == IdlePlace::kInRange &&
      (is_api_call(name.role) || is_mpi(name.role) || name.role == Role::kOverhead))
    return "Make this call less often, or queue more work before it.";
  return "Launch the next work before the host turns to this, or move this to the device or to "
         "another thread.";
}

Candidate idle_candidate(const RangeName& name, IdlePlace place, const LongGaps& all) {
  constexpr size_t kLettersOfWork = 100;
  constexpr uint64_t kLongCallNs = 1'000'000;
  constexpr uint64_t kStartUpNs = 100'000'000;
  const Loss& loss = all.gaps.loss;
  Candidate candidate{&name, nullptr, loss, {}, ""};
  candidate.evidence.push_back(fmt::format(
      "The device runs out of work {}{}.", how_often(loss.count, loss.thread_ns),
      loss.count == 1 ? "" : fmt::format(" and {} at worst", readable_duration(loss.worst_ns))));
  mention_waits(all.gaps, candidate);
  if (place == IdlePlace::kBeforeQueuedWork) {
    candidate.evidence.emplace_back(
        "The work that follows was launched in time, or its launch is not in the trace.");
  } else {
    const auto* function = heaviest(all.functions, std::identity());
    name_culprit(candidate,
                 function != nullptr && function->second > loss.thread_ns / 2
                     ? function_of(*function->first)
                     : culprit_in(all.gaps.host),
                 "Meanwhile the launching thread is");
  }
  if (place == IdlePlace::kInRange) {
    const RangeName& next = *heaviest(all.before, std::identity())->first;
    candidate.evidence.push_back(fmt::format(
        "In the longest gap the launching thread is in this range, and the work that waits is "
        "mostly {}{}.",
        next.role == Role::kOperator ? "that of " : "", shortened(next.text, kLettersOfWork)));
  } else {
    candidate.where = "before " + name.text;
  }
  candidate.advice =
      advice_on_idling(name, place, static_cast<bool>(candidate.culprit), all.has_calls);
  const bool is_in_call = place == IdlePlace::kInRange && is_api_call(name.role);
  const bool stands_out = loss.worst_ns >= loss.thread_ns / 4 * 3 &&
                          loss.worst_ns >= (is_in_call ? kLongCallNs : kStartUpNs);
  if (stands_out && place != IdlePlace::kBeforeQueuedWork) {
    candidate.doubt =
        "One gap makes most of it, and may be a cost of first use, such as loading a library or "
        "compiling kernels.";
    candidate.advice += " If it is a warm-up, `--from` leaves it out.";
  }
  return candidate;
}

// The time before its first work and after its last, in which others of its process have some.
void add_unused_time(const DeviceAccount& device, std::vector<Candidate>& candidates) {
  Loss loss;
  for (const trace::Window time : {trace::Window{device.on_duty.from_ns, device.life.from_ns},
                                   trace::Window{device.life.to_ns, device.on_duty.to_ns}}) {
    if (time.length() >= WorkAccount::kShortGapNs)
      loss.add(time.length(), {device.track, time.from_ns, time.to_ns});
  }
  if (loss.count == 0) return;
  ByName<uint64_t> by_work;
  for (const auto& [key, work] : device.work) by_work[key.first] += work.total_ns;
  const RangeName* name = heaviest(by_work, std::identity())->first;
  Candidate candidate{
      name,
      nullptr,
      loss,
      {fmt::format("It is in use for {} of the {} in which its process uses devices.",
                   readable_duration(device.life.length()),
                   readable_duration(device.on_duty.length()))},
      "Launch work on all devices before waiting for any, and give them even shares."};
  candidate.where = device.track->device_name() + ", which runs " + name->text;
  candidates.push_back(std::move(candidate));
}

std::vector<Candidate> find_device_idle(const Accounts& accounts) {
  // By what the host was in or, where that is not known, by the work that follows.
  std::map<std::pair<const RangeName*, IdlePlace>, LongGaps> by_place;
  for (const auto& [id, device] : accounts.devices) {
    for (const auto& [key, work] : device.work) {
      const Gaps& gaps = work.long_gaps;
      if (gaps.loss.count == 0) continue;
      const IdlePlace place = was_launched_in_time(gaps, device.has_calls)
                                  ? IdlePlace::kBeforeQueuedWork
                              : work.host_in == nullptr ? IdlePlace::kBeforeWork
                                                        : IdlePlace::kInRange;
      const RangeName* next = work.launched_by != nullptr ? work.launched_by : key.first;
      LongGaps& all = by_place[{place == IdlePlace::kInRange ? work.host_in : next, place}];
      all.gaps.merge(gaps);
      all.has_calls |= device.has_calls;
      all.before[next] += gaps.loss.thread_ns;
      if (work.host_function != nullptr) all.functions[work.host_function] += gaps.loss.thread_ns;
    }
  }
  std::vector<Candidate> candidates;
  candidates.reserve(by_place.size());
  for (const auto& [key, all] : by_place)
    candidates.push_back(idle_candidate(*key.first, key.second, all));
  if (accounts.trace->has_holes()) return candidates;
  for (const auto& [id, device] : accounts.devices) add_unused_time(device, candidates);
  return candidates;
}

}  // namespace

extern const Kind device_idle = {"Device idle", find_device_idle, &Accounts::device_capacity};

}  // namespace furrow::analysis::kinds
