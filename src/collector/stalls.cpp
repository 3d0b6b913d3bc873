#include "collector/stalls.h"

#include <filesystem>

#include "base/process_status.h"
#include "model/mpi_requests.h"

namespace furrow::collector {
namespace {

// A call from Fortran comes through these, and their functions say nothing of the program.
bool is_binding_of_mpi(const std::string& module) {
  const std::string file = std::filesystem::path(module).filename();
  return std::ranges::any_of(
      std::array{"libmpi.", "libmpi_", "libmpich.", "libmpichfort.", "libmpifort"},
      [&file](const char* start) { return file.starts_with(start); });
}

}  // namespace

bool is_stopped(uint32_t pid) {
  const ProcessStatus status(static_cast<pid_t>(pid));
  return status.is_stopped() || status.is_held_by_debugger();
}

void write_stall(const CallSite* site, uint32_t count,
                 std::span<const ring::CurrentCall::Pending> pending, Ticks time,
                 trace::ThreadWriter& writer, Destination& destination) {
  const auto name_for = [&destination](const CallSpec& mark, const std::string& rest) {
    return trace::ThreadWriter::Name(
        destination.operations.known(mark.domain, Shape::kMark, mark.name, mark.args),
        mark.name + rest);
  };
  const bool has_site = site != nullptr && !is_binding_of_mpi(site->module);
  auto stalled = name_for(
      mpi::kStalled, has_site ? " @ " + destination.symbolizer.name(site->module, site->site) : "");
  writer.mark(stalled, time, trace::ThreadWriter::Args{count});

  auto awaited = name_for(mpi::kPending, "");
  const auto extended = [](int64_t number) { return static_cast<uint64_t>(number); };
  for (const ring::CurrentCall::Pending& each : pending) {
    const std::array<uint64_t, mpi::kPending.arg_count> args = {
        each.kind,         extended(each.peer), extended(each.tag),
        each.communicator, each.sequence,       each.bytes};
    writer.mark(awaited, time, args.data());
  }
}

}  // namespace furrow::collector
