#include "output/render/diagnosis_devices.h"

#include <fmt/core.h>

#include <span>

#include "analysis/arithmetic.h"
#include "base/text.h"
#include "base/units.h"
#include "output/text_table.h"

namespace furrow::output {
namespace {

std::string title_of_device(const analysis::DeviceUse& device) {
  const trace::Process& process = *device.process;
  return printable(device.name) + (process.rank.is_known()
                                       ? fmt::format(", by rank {}", process.rank.number)
                                       : fmt::format(", by process {}", process.pid));
}

void write_kernel_groups(std::span<const analysis::KernelGroup> groups, const char* title,
                         size_t top, Output& output) {
  if (groups.empty() || top == 0) return;
  output.buffer() += '\n';
  TextTable table(output, {{"share"}, {"time"}, {"count"}, {title, TextColumn::Kind::kName}});
  for (const analysis::KernelGroup& group : groups.first(std::min(top, groups.size()))) {
    table.add({readable_share(group.share), readable_duration(group.total_ns),
               readable_count(group.count),
               group.name.empty() ? "(no operator)" : printable(group.name)});
  }
  table.finish();
  if (groups.size() > top)
    output.buffer() += fmt::format("  ... and {} more\n", readable_count(groups.size() - top));
}

}  // namespace

void write_device_use(const analysis::Diagnosis& diagnosis, size_t top, Output& output) {
  using analysis::ratio;
  constexpr auto kNameColumn = TextColumn::Kind::kName;
  if (diagnosis.devices.empty()) return;
  output.buffer() += '\n';
  TextTable use(output, {{"computing"},
                         {"communication only"},
                         {"copies only"},
                         {"idle"},
                         {"time"},
                         {"use of", kNameColumn}});
  for (const analysis::DeviceUse& device : diagnosis.devices) {
    const auto share = [&](uint64_t ns) { return readable_share(ratio(ns, device.total_ns())); };
    use.add({share(device.computing_ns), share(device.exposed_communication_ns),
             share(device.copy_ns), share(device.idle.ns()), readable_duration(device.total_ns()),
             title_of_device(device)});
  }
  use.finish();

  const auto has_cause = [](const auto& device) { return device.idle.rest_ns != device.idle.ns(); };
  if (std::ranges::any_of(diagnosis.devices, has_cause)) {
    output.buffer() += '\n';
    TextTable idle(output, {{"host late"},
                            {"synchronizing"},
                            {"other stream"},
                            {"queued or unknown"},
                            {"idle time of", kNameColumn}});
    for (const analysis::DeviceUse& device : diagnosis.devices) {
      idle.add({readable_duration(device.idle.host_late_ns),
                readable_duration(device.idle.synchronizing_ns),
                readable_duration(device.idle.other_stream_ns),
                readable_duration(device.idle.rest_ns), title_of_device(device)});
    }
    idle.finish();
  }
  write_kernel_groups(diagnosis.kernels_by_kind, "kernels by kind", top, output);
  write_kernel_groups(diagnosis.kernels_by_operator, "kernels by operator", top, output);
}

}  // namespace furrow::output
