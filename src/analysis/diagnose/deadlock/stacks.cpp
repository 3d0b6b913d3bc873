#include <fmt/format.h>

#include "analysis/arithmetic.h"
#include "analysis/call_tree.h"
#include "analysis/diagnose/deadlock/blocked_threads.h"
#include "analysis/serialize.h"
#include "base/units.h"

namespace furrow::analysis::deadlock {
namespace {

using Frames = std::vector<trace::Place>;

// The thread of its example first, and then a few of those to blame and of the rest.
std::vector<const trace::Thread*> sampled_threads_of(const Hang& hang) {
  constexpr size_t kMostRead = 32;
  std::vector<const trace::Thread*> threads = hang.threads;
  for (const trace::Thread* thread : hang.gone) std::erase(threads, thread);
  std::ranges::stable_sort(threads, {}, [&](const trace::Thread* thread) {
    return std::pair(thread != hang.example.thread,
                     std::ranges::count(hang.ranks, thread->process->rank.number) == 0);
  });
  std::vector<const trace::Thread*> sampled;
  for (const trace::Thread* thread : threads) {
    if (!thread->is_sampled) thread = thread->twin;
    if (thread != nullptr && sampled.size() < kMostRead && std::ranges::count(sampled, thread) == 0)
      sampled.push_back(thread);
  }
  return sampled;
}

// Where it spent most of its last half second, and so not where a signal then took it.
Frames last_stack_of(const trace::Trace& trace, const trace::Thread& thread,
                     const trace::CallStacks& stacks) {
  constexpr size_t kMostFrames = 128;
  const trace::Process& process = *thread.process;
  std::map<trace::CallStackId, uint64_t> times;
  read_samples(trace, process, trace::during({saturating_sub(process.end_ns, kHangNs / 2)}),
               [&](const trace::Sample& sample) {
                 if (sample.thread == &thread && sample.stack != trace::CallStackId{})
                   times[sample.stack] += sample.weight_ns;
               });
  if (times.empty()) return {};
  std::vector<const trace::Place*> frames = stacks.frames_of(largest_entry(times).first);
  frames.resize(std::min(frames.size(), kMostFrames));
  return list_of<trace::Place>(frames, [](const trace::Place* place) { return *place; });
}

bool is_programs(const trace::Place& place) { return place.layer == trace::Layer::kProgram; }

// Of a thread that spins in a runtime, each sample has other inner frames.
Frames from_program_on(const Frames& frames) {
  return {std::ranges::find_if(frames, is_programs), frames.end()};
}

std::string who_is(const trace::Thread& thread) {
  const Rank& rank = thread.process->rank;
  if (!rank.is_known()) return fmt::format("thread {}", thread.tid);
  if (thread.tid == thread.process->pid) return fmt::format("rank {}", rank.number);
  return fmt::format("thread {} of rank {}", thread.tid, rank.number);
}

void tell_stacks(Hang& hang, const std::map<size_t, Frames>& by_thread) {
  constexpr size_t kMostTold = 6;
  std::map<Frames, size_t> numbers;
  std::vector<uint64_t> others;
  for (const trace::Thread* thread : sampled_threads_of(hang)) {
    const auto frames = by_thread.find(thread->index);
    if (frames == by_thread.end() || frames->second.empty()) continue;
    const Frames own = from_program_on(frames->second);
    const auto [number, is_new] = numbers.try_emplace(own, others.size());
    if (!is_new) {
      ++others[number->second];
      continue;
    }
    others.push_back(0);
    hang.stacks.push_back({who_is(*thread), frames->second});
    // Where ranks are left waiting, the one that they wait for is to blame.
    const bool is_blamed =
        hang.is_deadlock || std::ranges::count(hang.ranks, thread->process->rank.number) != 0;
    if (!hang.function.empty() || own.empty() || !is_blamed) continue;
    hang.function = Function::at(own[0]).name;
    if (!own[0].file.empty()) hang.function_source = own[0].source();
  }
  for (size_t at = 0; at < others.size(); ++at) {
    if (others[at] != 0) hang.stacks[at].who += ", and " + counted(others[at], "other");
  }
  hang.stacks.resize(std::min(hang.stacks.size(), kMostTold));
}

}  // namespace

void add_stacks(cluster::RankGroup& readers, const trace::Trace& trace, std::vector<Hang>& hangs) {
  if (trace.sampled_threads.empty()) return;
  std::vector<const trace::Thread*> threads;
  for (const Hang& hang : hangs)
    std::ranges::copy(sampled_threads_of(hang), std::back_inserter(threads));
  threads =
      unpack_as<decltype(threads)>(readers.broadcast(pack_compressed(threads)), trace, nullptr);
  if (threads.empty()) return;

  std::ranges::sort(threads, {}, &trace::Thread::index);
  std::map<size_t, Frames> by_thread;
  std::optional<trace::CallStacks> stacks;
  const trace::Stream* loaded = nullptr;
  for (const trace::Thread* thread : threads) {
    if (!trace.is_ours(*thread->process)) continue;
    const trace::Stream& stream = trace.streams[thread->process->stream];
    if (std::exchange(loaded, &stream) != &stream) stacks.emplace(stream);
    by_thread[thread->index] = last_stack_of(trace, *thread, *stacks);
  }
  reduce(readers, trace, nullptr, by_thread, [&](auto later) { by_thread.merge(later); });
  for (Hang& hang : hangs) tell_stacks(hang, by_thread);
}

}  // namespace furrow::analysis::deadlock
