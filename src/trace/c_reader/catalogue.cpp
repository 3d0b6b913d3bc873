#include "trace/c_reader/catalogue.h"

namespace furrow::reader {

static_assert(FURROW_NOTICE_INFO == static_cast<int>(Severity::kInfo) &&
              FURROW_NOTICE_WARNING == static_cast<int>(Severity::kWarning) &&
              FURROW_NOTICE_MISUSE == static_cast<int>(Severity::kMisuse) &&
              FURROW_NOTICE_DROPPED == static_cast<int>(Severity::kDropped) &&
              FURROW_NOTICE_DAMAGE == static_cast<int>(Severity::kDamage));
static_assert(FURROW_TRACK_THREAD == static_cast<int>(trace::TrackKind::kThread) &&
              FURROW_TRACK_QUEUE == static_cast<int>(trace::TrackKind::kQueue) &&
              FURROW_TRACK_MEMORY == static_cast<int>(trace::TrackKind::kMemory));

Catalogue::Catalogue(const trace::Trace& trace) {
  using Kind = trace::Outcome::Kind;
  const trace::Outcome outcome = trace.run.outcome;
  run = {.size = sizeof run,
         .command = list_of(trace.run.command),
         .host = trace.run.host.c_str(),
         .unix_time_ns = trace.run.unix_time_ns,
         .start_ns = trace.start_ns,
         .end_ns = trace.end_ns,
         .exit_status = outcome.kind == Kind::kExited ? outcome.code : -1,
         .signal = outcome.kind == Kind::kSignalled ? outcome.code : 0};

  for (const trace::Process& process : trace.processes)
    processes.push_back(describe(trace, process));
  for (const trace::Process& process : trace.sampled_processes) {
    furrow_process& sampled = sampled_processes.emplace_back(describe(trace, process));
    sampled.sampling_way = name_of(process.sampling.way).data();
    sampled.sample_period_ns = process.sampling.period_ns;
  }
  tracks.resize(trace.threads.size());  // first, since twins point to each other
  sampled_tracks.resize(trace.sampled_threads.size());
  for (const trace::Thread& thread : trace.threads) tracks[thread.index] = describe(thread);
  for (const trace::Thread& thread : trace.sampled_threads)
    sampled_tracks[thread.index] = describe(thread);
  copy_notices(trace);
}

furrow_process Catalogue::describe(const trace::Trace& trace, const trace::Process& process) {
  return {.size = sizeof(furrow_process),
          .index = process.index,
          .name = process_names_.emplace_back(process.name()).c_str(),
          .command = list_of(process.command),
          .start_ns = process.start_ns,
          .end_ns = process.end_ns,
          .pid = process.pid,
          .host = trace.streams[process.stream].host.c_str(),
          .rank = static_cast<int32_t>(process.rank.number),
          .sampling_way = "",
          .sample_period_ns = 0};
}

furrow_track Catalogue::describe(const trace::Thread& thread) const {
  const trace::TrackId& id = thread.track;
  const std::vector<furrow_track>& others = thread.is_sampled ? tracks : sampled_tracks;
  return {.size = sizeof(furrow_track),
          .index = thread.index,
          .process = &(thread.is_sampled ? sampled_processes : processes)[thread.process->index],
          .name = thread.name.c_str(),
          .queue = id.queue,
          .device = id.kind == trace::TrackKind::kThread ? -1 : id.device,
          .type = static_cast<int32_t>(id.kind),
          .tid = thread.tid,
          .twin = thread.twin == nullptr ? nullptr : &others[thread.twin->index]};
}

void Catalogue::copy_notices(const trace::Trace& trace) {
  notices.clear();
  notice_texts_ = trace.notices;
  for (const trace::NoticeEntry& notice : notice_texts_) {
    notices.push_back({.size = sizeof(furrow_notice),
                       .key = notice.key.c_str(),
                       .message = notice.message.c_str(),
                       .count = notice.count,
                       .severity = static_cast<int32_t>(notice.severity)});
  }
}

const char* const* Catalogue::list_of(const std::vector<std::string>& words) {
  std::vector<const char*>& list = lists_.emplace_back();
  for (const std::string& word : words) list.push_back(word.c_str());
  list.push_back(nullptr);
  return list.data();
}

}  // namespace furrow::reader
