// A device has nothing to do while the host is busy with something else.
#include <fmt/core.h>

#include "analysis/findings/findings.h"
#include "base/units.h"
#include "model/domains.h"

namespace furrow::analysis::kinds {
namespace {

bool is_api(std::string_view domain) {
  const auto* spec = std::ranges::find(kDomains, domain, &DomainSpec::name);
  return spec != kDomains.end() && static_cast<Domain>(spec - kDomains.begin()) > Domain::kOpenMp;
}

std::vector<Suspect> find_device_idle(const Ledger& ledger) {
  struct Gaps {
    Loss loss;
    ByPlace<uint64_t> before;  // by the work that follows
  };
  // By what the host was in or, where that is not known, by the work that follows.
  std::map<std::pair<const Place*, bool>, Gaps> by_place;
  for (const auto& [id, device] : ledger.devices) {
    for (const auto& [key, work] : device.work) {
      if (work.long_gaps.count == 0) continue;
      Gaps& gaps =
          by_place[{work.host_in != nullptr ? work.host_in : key.first, work.host_in != nullptr}];
      gaps.loss.merge(work.long_gaps);
      gaps.before[key.first] += work.long_gaps.thread_ns;
    }
  }

  std::vector<Suspect> suspects;
  for (const auto& [key, gaps] : by_place) {
    const auto [place, is_hosts] = key;
    const Loss& loss = gaps.loss;
    Suspect suspect{place,
                    nullptr,
                    loss,
                    {},
                    "Launch the next work before the host turns to this, or move this to the "
                    "device or to another thread."};
    suspect.evidence.push_back(fmt::format(
        "The device runs dry {}, for {} on average and {} at worst.", counted(loss.count, "time"),
        readable_duration(loss.thread_ns / loss.count), readable_duration(loss.worst_ns)));
    if (is_hosts) {
      suspect.evidence.push_back(
          fmt::format("In the longest gap the launching thread is in this range, and the work that "
                      "waits is mostly {}.",
                      heaviest(gaps.before, std::identity())->first->name));
      if (is_api(place->domain))
        suspect.advice = "Make this call less often, or queue more work before it.";
    } else {
      suspect.where = "before " + place->name;
      suspect.advice =
          "Launch this work earlier; a range around what the host does before it would name the "
          "cause.";
    }
    suspects.push_back(std::move(suspect));
  }
  return suspects;
}

}  // namespace

extern const Kind device_idle = {"Device idle", find_device_idle, &Ledger::device_capacity};

}  // namespace furrow::analysis::kinds
