// A device communicates while it computes nothing.
#include <fmt/core.h>

#include <set>

#include "analysis/diagnose/findings/devices.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

// A run whose launch is missing has no annotation, so those would split its kernel by chance.
std::map<NamePair, WorkAccount> work_by_place(const Accounts& accounts) {
  const std::map<NamePair, WorkAccount> all = accounts.work_of_all_devices();
  std::set<const RangeName*> unplaced;
  for (const auto& [key, work] : all) {
    if (work.lacks_launches && key.second == nullptr) unplaced.insert(key.first);
  }
  std::map<NamePair, WorkAccount> by_place;
  for (const auto& [key, work] : all)
    by_place[{key.first, unplaced.contains(key.first) ? nullptr : key.second}].merge(work);
  return by_place;
}

std::vector<Candidate> find_exposed_communication(const Accounts& accounts) {
  std::vector<Candidate> candidates;
  ByName<uint64_t> for_stragglers;  // which is a finding of its own
  for (const ExplainedWaits& each : accounts.extra_work.for_stragglers)
    for_stragglers[each.call.name] += each.account.loss.thread_ns;
  for (const auto& [key, work] : work_by_place(accounts)) {
    Loss loss = work.exposed;
    if (loss.count == 0 || work.count == 0) continue;
    const uint64_t waiting_ns = std::min(for_stragglers[key.first], loss.thread_ns);
    for_stragglers[key.first] -= waiting_ns;
    loss.thread_ns -= waiting_ns;
    // Other kernels run beside it only if it has a stream of its own.
    const bool has_stream = ratio(work.exposed.thread_ns, work.total_ns) < 0.99;
    const std::string_view how =
        has_stream ? "earlier, and compute more" : "earlier, on a stream of its own, and compute";
    Candidate candidate{
        key.first,
        key.second,
        loss,
        {fmt::format("It runs {}.", how_often(work.count, work.total_ns)),
         fmt::format("The device computes nothing during {} of that time.",
                     readable_share(std::min(ratio(work.exposed.thread_ns, work.total_ns), 1.0)))},
        fmt::format("Start it {} while it runs; or send less.", how)};
    candidate.doubt =
        "Such a kernel also runs while it waits for the other ranks, so one of them may be late.";
    if (waiting_ns != 0) {
      candidate.evidence.push_back(fmt::format(
          "{} of that is left out, as waiting for a straggler.", readable_duration(waiting_ns)));
    } else if (work.count > 2 && loss.worst_ns > work.total_ns / 2) {
      candidate.evidence.push_back(
          fmt::format("One run makes {} of the time lost.",
                      readable_share(ratio(loss.worst_ns, loss.thread_ns))));
      candidate.advice = fmt::format(
          "Look for a rank that comes late to the longest run. Otherwise, start it {} while it "
          "runs.",
          how);
    }
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

}  // namespace

extern const Kind exposed_communication = {"Exposed communication", find_exposed_communication,
                                           &Accounts::device_capacity};

}  // namespace furrow::analysis::kinds
