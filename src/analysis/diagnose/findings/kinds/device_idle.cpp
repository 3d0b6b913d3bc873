// A device has nothing to do while the host is busy with something else.
#include <fmt/core.h>

#include "analysis/diagnose/findings/findings.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

std::vector<Candidate> find_device_idle(const Accounts& accounts) {
  struct Gaps {
    Loss loss;
    Profile host;
    ByName<uint64_t> before;  // by the work that follows
  };
  // By what the host was in or, where that is not known, by the work that follows.
  std::map<std::pair<const RangeName*, bool>, Gaps> by_name;
  for (const auto& [id, device] : accounts.devices) {
    for (const auto& [key, work] : device.work) {
      if (work.long_gaps.count == 0) continue;
      Gaps& gaps =
          by_name[{work.host_in != nullptr ? work.host_in : key.first, work.host_in != nullptr}];
      gaps.loss.merge(work.long_gaps);
      gaps.host.merge(work.in_long_gaps);
      gaps.before[key.first] += work.long_gaps.thread_ns;
    }
  }

  std::vector<Candidate> candidates;
  for (const auto& [key, gaps] : by_name) {
    const auto [name, is_hosts] = key;
    const Loss& loss = gaps.loss;
    Candidate candidate{name,
                        nullptr,
                        loss,
                        {},
                        "Launch the next work before the host turns to this, or move this to the "
                        "device or to another thread."};
    candidate.evidence.push_back(
        fmt::format("The device runs out of work {}, for {} on average and {} at worst.",
                    counted(loss.count, "time"), readable_duration(loss.thread_ns / loss.count),
                    readable_duration(loss.worst_ns)));
    name_culprit(candidate, culprit_in(gaps.host), "Meanwhile the launching thread is");
    if (is_hosts) {
      candidate.evidence.push_back(
          fmt::format("In the longest gap the launching thread is in this range, and the work that "
                      "waits is mostly {}.",
                      heaviest(gaps.before, std::identity())->first->text));
      if (is_api_call(name->role) || is_mpi(name->role) || name->role == Role::kOverhead)
        candidate.advice = "Make this call less often, or queue more work before it.";
    } else {
      candidate.where = "before " + name->text;
      if (!candidate.culprit) {
        candidate.advice =
            "Launch this work earlier; a range around what the host does before it would name the "
            "cause.";
      }
    }
    candidates.push_back(std::move(candidate));
  }
  return candidates;
}

}  // namespace

extern const Kind device_idle = {"Device idle", find_device_idle, &Accounts::device_capacity};

}  // namespace furrow::analysis::kinds
