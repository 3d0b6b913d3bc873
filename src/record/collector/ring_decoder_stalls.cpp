// The part of RingDecoder that tells what a stalled MPI call waits for.

#include <filesystem>

#include "base/process_status.h"
#include "common/model/mpi_requests.h"
#include "record/collector/ring_decoder.h"

namespace furrow::collector {
namespace {

// A call from Fortran comes through these, and their functions say nothing of the program.
bool is_binding_of_mpi(const std::string& module) {
  const std::string file = std::filesystem::path(module).filename();
  return std::ranges::any_of(
      std::array{"libmpi.", "libmpi_", "libmpich.", "libmpichfort.", "libmpifort"},
      [&file](const char* start) { return file.starts_with(start); });
}

// As by Ctrl-Z, a batch system or a debugger.
bool is_stopped(uint32_t pid) {
  const ProcessStatus status(static_cast<pid_t>(pid));
  return status.is_stopped() || status.is_held_by_debugger();
}

}  // namespace

void RingDecoder::note_stall(const ring::CurrentCall& call, bool is_last) {
  constexpr uint64_t kQuietNs = 750'000'000;  // less than any wait that is called a hang
  const Word state = call.state.load(std::memory_order_acquire);
  if (state == 0 || state == noted_stall_ || !thread_ || thread_->track().depth() == 0 ||
      destination_.is_held || (!is_last && ring::monotonic_ns() - heard_ns_ < kQuietNs)) {
    return;
  }
  // A stopped process stays in whatever call it was in, which says nothing of that call.
  if (!is_last) was_stopped_ = !repeats_stall_ && is_stopped(process_.pid);
  if (was_stopped_) {
    heard_ns_ = ring::monotonic_ns();
    return;
  }
  const uint32_t count = ring::CurrentCall::count_in(state);
  const auto pending = call.pending;
  // The copy is of this call only if the thread has recorded nothing since.
  std::atomic_thread_fence(std::memory_order_acquire);
  if (ring::Consumer ahead = ring_; !ahead.refresh() || ahead.available() != 0) return;

  noted_stall_ = state;
  const auto found = call_sites_.find(ring::CurrentCall::site_slot_in(state));
  const bool has_site = found != call_sites_.end() && !is_binding_of_mpi(found->second.module);
  const trace::Place place =
      has_site ? destination_.symbolizer.place_of(found->second.module, found->second.site)
               : trace::Place();
  // At the time of the thread's last event, unless --keep-last may delete that time.
  const Ticks time = repeats_stall_ ? anchor_ : 0;
  trace::Track& track = thread_->track();
  track.mark(destination_.builder.operation(mpi::kStalled),
             trace::label_text(mpi::kStalled.name, place), time, {count});

  const trace::StoredOperation& awaited = destination_.builder.operation(mpi::kPending);
  const auto extended = [](int64_t number) { return static_cast<uint64_t>(number); };
  for (const auto& each : std::span(pending).first(std::min<size_t>(count, pending.size()))) {
    track.mark(awaited, mpi::kPending.name, time,
               {each.kind, extended(each.peer), extended(each.tag), each.communicator,
                each.sequence, each.bytes});
  }
}

}  // namespace furrow::collector
