// The host waits for a device, whose queue runs dry meanwhile.
#include <fmt/core.h>

#include "analysis/diagnose/findings/devices.h"
#include "base/units.h"
#include "trace/read/known_operators.h"

namespace furrow::analysis::kinds {
namespace {

std::string advice_on_waits(const WaitSite& site) {
  if (site.in_operator != nullptr) {
    const std::string_view known = trace::advice_on_waiting_in(site.in_operator->text);
    return std::string(known.empty() ? "This operator needs a result on the host. Call it less "
                                       "often, or use one that leaves its result on the device."
                                     : known);
  }
  return site.call->role == Role::kDeviceWait
             ? "Wait less often, or queue the next work before waiting. To order streams or to "
               "time work, use events."
             : "Copy less often, or asynchronously with pinned memory, and use the result later.";
}

std::string what_follows(const Synchronization& waits) {
  const Loss& idle = waits.idle;
  const std::string text =
      "That leaves the device with no work for " + readable_duration(idle.thread_ns / waits.count);
  if (idle.count > waits.count) {
    return fmt::format("{}{}: the host has lost its lead, and is late for {} launches in all.",
                       text, waits.count == 1 ? "" : " on average", readable_count(idle.count));
  }
  if (waits.count == 1) return text + '.';
  return fmt::format("{} on average, and {} at worst.", text, readable_duration(idle.worst_ns));
}

std::vector<Candidate> find_host_synchronization(const Accounts& accounts) {
  std::map<WaitSite, Synchronization> by_site;
  for (const auto& [id, device] : accounts.devices) merge_each(by_site, device.synchronizations);

  std::vector<Candidate> candidates;
  for (const auto& [site, waits] : by_site) {
    const Loss& idle = waits.idle;
    const bool is_in_operator = site.in_operator != nullptr;
    Candidate candidate{is_in_operator ? site.in_operator : site.call,
                        site.within,
                        idle,
                        {},
                        advice_on_waits(site)};
    candidate.evidence.push_back(fmt::format(
        "The host {} {}, and launches nothing meanwhile.",
        site.call->role == Role::kDeviceWait ? "waits for the device" : "is blocked by a copy",
        how_often(waits.count, waits.blocked_ns)));
    candidate.evidence.push_back(what_follows(waits));
    if (is_in_operator) candidate.where = site.call->text + " in " + site.in_operator->text;
    if (site.in_function == nullptr) {
      name_culprit(candidate, culprit_in(waits.in_waits), "It waits");
    } else {
      candidate.culprit = function_of(*site.in_function);
      candidate.evidence.push_back(fmt::format("It does so in {}.", candidate.culprit.text()));
    }
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

}  // namespace

extern const Kind host_synchronization = {"Host synchronization", find_host_synchronization,
                                          &Accounts::device_capacity};

}  // namespace furrow::analysis::kinds
