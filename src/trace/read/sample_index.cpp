#include "trace/read/sample_index.h"

#include "base/text.h"

namespace furrow::trace {

Process& SampleIndexer::process_of(const Origin& origin) {
  Process*& process = processes_[origin.process];
  if (process == nullptr) {
    auto& all = trace_.sampled_processes;
    process = &all.emplace_back(Process{all.size(), stream_, origin.pid, {}, ~Ticks{0}});
  }
  return *process;
}

void SampleIndexer::note_process(const ChunkHeader& header, std::vector<std::string> command,
                                 PayloadReader& in) {
  Process& process = process_of(header.origin);
  process.command = std::move(command);
  process.start_ns = std::min(process.start_ns, header.first);
  process.sampling = {in.known_or(SamplingWay::kUnknown, SamplingWay::kProc), in.number(),
                      in.number(), in.number()};
  const auto rank_from_1 = static_cast<uint32_t>(in.number_below(kMostRanks + 1));
  const auto ranks = static_cast<uint32_t>(in.number_below(kMostRanks + 1));
  if (rank_from_1 != 0) process.rank = {rank_from_1 - 1, ranks};
}

void SampleIndexer::note_thread(const ChunkHeader& header, PayloadReader& in) {
  Thread*& thread = trace_.streams[stream_].sampled_threads[header.origin.thread];
  if (thread == nullptr) {
    auto& all = trace_.sampled_threads;
    Process& process = process_of(header.origin);
    thread = &all.emplace_back(Thread{all.size(), &process, header.origin.tid, ""});
    thread->is_sampled = true;
    process.threads.push_back(thread);
  }
  thread->name = to_utf8(in.text());
  thread->cpus = RankSet::parse(in.text()).value_or(RankSet());
}

void SampleIndexer::note_samples(const ChunkHeader& header, uint64_t end) {
  if (header.last < header.first) throw Malformed();
  Process& process = process_of(header.origin);
  process.samples.push_back({end - header.payload_bytes - sizeof header, header.first, header.last,
                             header.payload_bytes, header.header_checksum, header.events, false});
  process.start_ns = std::min(process.start_ns, header.first);
  process.end_ns = std::max(process.end_ns, header.last);
  trace_.samples += header.events;
}

void SampleIndexer::discard() {
  for (const auto& [number, process] : processes_) {
    for (const ChunkEntry& chunk : std::exchange(process->samples, {}))
      trace_.samples -= chunk.events;
    process->start_ns = process->end_ns = 0;
  }
}

void SampleIndexer::settle(const std::vector<Process*>& traced) {
  const Stream& stream = trace_.streams[stream_];
  std::multimap<uint32_t, Process*> by_pid;
  for (Process* process : traced) by_pid.emplace(process->pid, process);
  const auto to_ns = [&stream](Ticks ticks) {
    return std::clamp(stream.timebase.to_ns(ticks), stream.timebase.to_ns(0), stream.end_ns);
  };

  for (const auto& [number, process] : processes_) {
    process->start_ns = to_ns(std::min(process->start_ns, process->end_ns));
    process->end_ns = to_ns(process->end_ns);
    for (ChunkEntry& chunk : process->samples) {
      chunk.first_ns = to_ns(chunk.first_ns);
      chunk.last_ns = to_ns(chunk.last_ns);
    }
    if (!process->rank.is_known()) process->rank = stream.membership.rank;

    // The sampler sees an exec a little late, so the images before and after one can both overlap.
    Process* best = nullptr;
    uint64_t longest_ns = 0;
    for (auto [each, end] = by_pid.equal_range(process->pid); each != end; ++each) {
      const Window life{each->second->start_ns, each->second->end_ns};
      const uint64_t shared_ns = life.clamp(process->end_ns) - life.clamp(process->start_ns);
      if (shared_ns <= longest_ns) continue;
      longest_ns = shared_ns;
      best = each->second;
    }
    if (best != nullptr) pair(*process, *best);
  }
}

void SampleIndexer::pair(Process& sampled, Process& traced) {
  sampled.twin = &traced;
  traced.twin = &sampled;
  if (traced.rank.is_known()) sampled.rank = traced.rank;
  std::unordered_map<uint32_t, Thread*> by_tid;
  for (const Thread* thread : traced.threads) by_tid[thread->tid] = &trace_.threads[thread->index];
  for (const Thread* each : sampled.threads) {
    const auto twin = by_tid.find(each->tid);
    if (twin == by_tid.end()) continue;
    Thread& thread = trace_.sampled_threads[each->index];
    thread.twin = twin->second;
    twin->second->twin = &thread;
    if (!thread.twin->name.empty())
      thread.name = thread.twin->name;  // the program may have given it
  }
}

}  // namespace furrow::trace
