#include "output/export/perfetto/tracks.h"

#include <fmt/core.h>

#include <protozero/pbf_writer.hpp>
#include <ranges>

namespace furrow::output::perfetto {
namespace {

constexpr int kTrackBits = 40;  // the rest keeps the writers of one file apart

template <typename Fill>
uint64_t describe(Sequence& sequence, uint64_t uuid, Fill fill) {
  std::string descriptor;
  {
    protozero::pbf_writer writer(descriptor);
    writer.add_uint64(track::kUuid, uuid);
    fill(writer);
  }
  sequence.write_track(descriptor);
  return uuid;
}

}  // namespace

Tracks::Tracks(const trace::Trace& trace, Sequence& sequence)
    : sequence_(sequence),
      ids_(trace),
      last_uuid_(uint64_t{trace.reader} << kTrackBits),
      of_process_(trace.processes.size()),
      of_thread_(trace.threads.size()),
      of_states_(trace.sampled_threads.size()) {
  // Each process with its threads straight after it: Perfetto finds a thread's process by pid, and
  // after an exec two have the same.
  for (const trace::Process& process : trace.processes) {
    if (!trace.is_ours(process)) continue;
    if (!process.threads.empty() && !process.has_thread_in(trace.filter)) continue;
    of_process_[process.index] = add_process(process);
    for (const trace::Thread* thread : process.threads) {
      // A counter has a track of its own.
      if (!trace.filter.keeps(*thread) || thread->track.kind == trace::TrackKind::kMemory) continue;
      of_thread_[thread->index] = add_thread(*thread);
    }
  }
  add_only_sampled(trace);
}

// Perfetto places a sample by its ids alone. So the images around an exec share their tracks, which
// are named after the last.
void Tracks::add_only_sampled(const trace::Trace& trace) {
  for (const trace::Thread& thread : trace.sampled_threads | std::views::reverse) {
    const trace::Process& process = *thread.process;
    if (!trace.is_ours(process) || !trace.filter.keeps(thread)) continue;
    if (!of_pid_.contains(ids_.pid(process))) add_process(process);
    if (!of_tid_.contains(ids_.tid(thread))) add_thread(thread);
  }
}

uint64_t Tracks::add_process(const trace::Process& process) {
  const uint64_t uuid = of_pid_[ids_.pid(process)] = ++last_uuid_;
  return describe(sequence_, uuid, [&](protozero::pbf_writer& track) {
    protozero::pbf_writer details(track, track::kProcess);
    details.add_uint32(track::kPid, ids_.pid(process));
    for (const std::string& word : process.command) details.add_string(track::kCommandLine, word);
    details.add_string(track::kProcessName, title_of(process));
  });
}

uint64_t Tracks::add_thread(const trace::Thread& thread) {
  const uint32_t pid = ids_.pid(*thread.process);
  const uint64_t uuid = of_tid_[ids_.tid(thread)] = ++last_uuid_;
  return describe(sequence_, uuid, [&](protozero::pbf_writer& track) {
    track.add_uint64(track::kParentUuid, of_pid_[pid]);
    if (thread.is_device()) return track.add_string(track::kName, thread.name);
    protozero::pbf_writer details(track, track::kThread);
    details.add_uint32(track::kPid, pid);
    details.add_uint32(track::kTid, ids_.tid(thread));
    details.add_string(track::kThreadName, thread.name);
  });
}

uint64_t Tracks::for_states(const trace::Thread& thread) {
  uint64_t& uuid = of_states_[thread.index];
  if (uuid != 0) return uuid;
  return uuid = describe(sequence_, ++last_uuid_, [&](protozero::pbf_writer& track) {
           track.add_uint64(track::kParentUuid, of_tid_[ids_.tid(thread)]);
           track.add_string(track::kName, fmt::format("{} {}: state", thread.name, thread.tid));
         });
}

uint64_t Tracks::add_under_process(const trace::Thread& thread, const std::string& what) {
  return describe(sequence_, ++last_uuid_, [&](protozero::pbf_writer& track) {
    track.add_uint64(track::kParentUuid, of_process_[thread.process->index]);
    track.add_string(track::kName, thread.is_device()
                                       ? thread.name + ": " + what
                                       : fmt::format("{} {}: {}", thread.name, thread.tid, what));
  });
}

uint64_t Tracks::for_range(const trace::Thread& thread, const trace::Label& label) {
  if (!thread.has_crossing) return of_thread_[thread.index];
  std::string stack = label.operation->domain;
  if (!label.scope().empty()) stack.append(" ").append(label.scope());
  uint64_t& uuid = of_stack_[{thread.index, stack}];
  if (uuid == 0) uuid = add_under_process(thread, stack);
  return uuid;
}

uint64_t Tracks::for_counter(const trace::Thread& thread, const trace::Label& label) {
  const std::string scope(label.scope());
  uint64_t& uuid = of_counter_[{thread.process->index, label.operation->domain, scope, label.name}];
  if (uuid != 0) return uuid;
  return uuid = describe(sequence_, ++last_uuid_, [&](protozero::pbf_writer& track) {
           track.add_uint64(track::kParentUuid, of_process_[thread.process->index]);
           track.add_string(track::kName, scope.empty() ? label.name : scope + ": " + label.name);
           track.add_message(track::kCounter, std::string());
         });
}

uint64_t Tracks::for_span(const trace::Thread& thread, const std::string& domain, uint64_t start_ns,
                          uint64_t end_ns) {
  return lanes_[{thread.index, domain}].take(start_ns, end_ns, [&](size_t /*number*/) {
    return add_under_process(thread, domain + " spans");
  });
}

}  // namespace furrow::output::perfetto
