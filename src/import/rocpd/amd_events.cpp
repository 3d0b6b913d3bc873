// The events that AMD's profilers write. Their arguments are text of any kind, and are not read.
#include <fmt/core.h>

#include <bit>

#include "import/amd/events.h"
#include "import/rocpd/event_table.h"

namespace furrow::import::rocpd {
namespace {

void read_regions(Catalog& catalog) {
  EventTable table(catalog, "region");
  std::string kind;
  while (table.next_event()) {
    kind = table.category();
    const Thread& thread = table.thread();
    const amd::Call call{kind, table.name(), amd::is_marker(kind) ? table.message() : "",
                         table.correlation()};
    amd::add_call(catalog.recording, thread, call, table.start, table.end);
  }
}

// A sample is a mark, or the instant of some readings. Other readings are a kernel's.
void read_samples(Catalog& catalog) {
  Recording& recording = catalog.recording;
  Strings counters(catalog.database, catalog.table("info_pmc"), "name");
  Table readings(catalog.database, catalog.table("pmc_event"));
  const auto [event, counter, value] = readings.columns("event_id", "pmc_id", "value");
  readings.order_by("event_id");
  uint64_t unused = 0;
  for (Table all(catalog.database, catalog.table("pmc_event")); all.next();) ++unused;

  EventTable table(catalog, "sample");
  table.order_by("event_id");
  while (table.next_event()) {
    const Thread& thread = table.thread();
    bool has_readings = false;
    while (readings.next_with(event, table.event_id.integer())) {
      // Tracks may share a counter, as those of several GPUs do.
      const std::string_view name = counters[counter];
      std::string text(table.name());
      if (text.find(name) == std::string::npos) text.append(text.empty() ? "" : ": ").append(name);
      has_readings = true;
      recording.mark(thread,
                     recording.label(trace::StoredOperation::of(operation("traceCounter")), text),
                     table.start, std::array{std::bit_cast<uint64_t>(value.real())});
      unused -= std::min<uint64_t>(unused, 1);
    }
    if (has_readings) continue;
    const std::string kind(table.category());
    if (amd::is_marker(kind)) {
      amd::add_call(recording, thread, {kind, table.name(), table.message(), 0}, table.start,
                    table.start);
    } else {
      recording.left_out("samples that are neither marks nor readings of counters");
    }
  }
  recording.left_out("kernels' readings of hardware counters", unused);
}

void read_kernels(Catalog& catalog) {
  Strings symbols(catalog.database, catalog.table("info_kernel_symbol"), "kernel_name");
  Strings shown_names(catalog.database, catalog.table("info_kernel_symbol"), "display_name");
  KernelTable table(catalog);
  std::string stand_in;
  while (table.next_event()) {
    KernelLaunch launch = table.launch();
    launch.symbol = symbols[table.kernel_id];
    if (launch.symbol.empty()) launch.symbol = shown_names[table.kernel_id];
    if (launch.symbol.ends_with(".kd")) launch.symbol.remove_suffix(3);
    if (launch.symbol.empty()) {
      catalog.recording.mended("events whose name is not in the file");
      launch.symbol = stand_in = fmt::format("kernel {}", launch.kernel_id);
    }
    catalog.recording.kernel(*table.process, launch, table.start, table.end,
                             {"", table.launcher()});
  }
}

void read_copies(Catalog& catalog) {
  for (CopyTable table(catalog); table.next_event();) {
    amd::add_copy(catalog.recording, *table.process, table.launch(), table.start, table.end,
                  table.launcher());
  }
}

void read_allocations(Catalog& catalog) {
  using enum MemoryAction;
  EventTable table(catalog, "memory_allocate");
  const auto [type, level, agent, address, bytes] =
      table.columns("type", "level", "agent_id", "address", "size");
  while (table.next_event()) {
    const bool is_free = type.text() == "FREE" || type.text() == "RECLAIM";
    const MemoryAction action = level.text() == "SCRATCH"
                                    ? (is_free ? kFreeScratch : kAllocateScratch)
                                    : (is_free ? kFree : kAllocate);
    amd::add_memory_change(catalog.recording, table.thread(),
                           {action, catalog.device(*table.process, agent), address.word(),
                            bytes.word(), table.correlation()},
                           table.start, table.end);
  }
}

}  // namespace

void read_amd_events(Catalog& catalog) {
  for (const auto part : {read_regions, read_samples, read_kernels, read_copies, read_allocations})
    part(catalog);
}

}  // namespace furrow::import::rocpd
