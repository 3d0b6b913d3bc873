#include <algorithm>

#include "analysis/diagnose/stages.h"
#include "trace/format/kernel_kind.h"

namespace furrow::analysis {
namespace {

std::vector<KernelGroup> longest_first(const std::map<std::string_view, KernelSum>& sums) {
  std::vector<KernelGroup> groups;
  const uint64_t all_ns = sum_of(sums, [](const auto& entry) { return entry.second.total_ns; });
  for (const auto& [name, sum] : sums) {
    if (sum.count != 0)
      groups.push_back({std::string(name), sum.count, sum.total_ns, ratio(sum.total_ns, all_ns)});
  }
  std::ranges::stable_sort(groups, std::greater(), &KernelGroup::total_ns);
  return groups;
}

}  // namespace

void report_devices(const Accounts& accounts, Diagnosis& diagnosis) {
  std::map<std::string_view, KernelSum> by_kind;
  std::map<std::string_view, KernelSum> by_operator;
  for (const auto& [id, device] : accounts.devices) {
    const auto collectives = device.by_kind.find(Detail::kCommunication);
    diagnosis.devices.push_back(
        {device.track->device_name(), device.track->process, device.computing_ns, device.exposed_ns,
         device.copy_ns, device.has_calls ? device.idle : IdleTime{.rest_ns = device.idle.ns()},
         collectives == device.by_kind.end() ? 0 : collectives->second.count});
    for (const auto& [kind, sum] : device.by_kind)
      by_kind[trace::word_for_kernels(kind)].merge(sum);
    for (const auto& [name, sum] : device.by_operator)
      by_operator[name == nullptr ? "" : std::string_view(name->text)].merge(sum);
  }
  diagnosis.kernels_by_kind = longest_first(by_kind);
  if (by_operator.size() > by_operator.count(""))
    diagnosis.kernels_by_operator = longest_first(by_operator);
}

}  // namespace furrow::analysis
