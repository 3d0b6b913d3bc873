// A device copies while it runs no kernel.
#include <fmt/core.h>

#include "analysis/diagnose/findings/devices.h"
#include "base/units.h"

namespace furrow::analysis::kinds {
namespace {

const char* advice_on_copies(const WorkAccount& work) {
  constexpr uint64_t kSmallBytes = 256 << 10;
  const bool are_small = work.count > 1 && work.bytes != 0 && work.bytes / work.count < kSmallBytes;
  if (work.stays_on_device) {
    return are_small ? "Gather these into fewer large ones, or do them in the kernels that follow."
                     : "Work in place, or do this on a stream of its own while kernels run.";
  }
  return are_small
             ? "Gather these small copies into fewer large ones, or keep the data on the device."
             : "Keep the data on the device, or copy it from pinned memory on a stream of its own "
               "while kernels run.";
}

std::vector<Candidate> find_transfer_bound(const Accounts& accounts) {
  std::vector<Candidate> candidates;
  for (const auto& [key, work] : accounts.work_of_all_devices()) {
    if (work.alone.count == 0 || work.count == 0) continue;
    const auto bytes_per_second =
        static_cast<uint64_t>(std::min(1e9 * ratio(work.bytes, work.total_ns), 1e18));
    candidates.push_back(
        {key.first,
         key.second,
         work.alone,
         {work.bytes == 0
              ? fmt::format("It runs {}.", how_often(work.count, work.total_ns))
              : fmt::format("It runs {} and moves {}, at {}/s.", counted(work.count, "time"),
                            readable_bytes(work.bytes), readable_bytes(bytes_per_second)),
          fmt::format("No kernel runs during {} of its time.",
                      readable_share(std::min(ratio(work.alone.thread_ns, work.total_ns), 1.0)))},
         advice_on_copies(work)});
  }
  return candidates;
}

}  // namespace

extern const Kind transfer_bound = {"Bound by copies", find_transfer_bound,
                                    &Accounts::device_capacity};

}  // namespace furrow::analysis::kinds
