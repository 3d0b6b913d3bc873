#include "trace/read/trace.h"

#include <fcntl.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/error.h"
#include "base/lists.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/units.h"
#include "trace/clocks/alignment.h"
#include "trace/format/folder.h"
#include "trace/format/payload.h"
#include "trace/read/job_notices.h"
#include "trace/read/readers.h"
#include "trace/read/sample_index.h"
#include "trace/write/stream_writer.h"

namespace furrow::trace {
namespace {

std::vector<std::string> read_texts(PayloadReader& in) {
  std::vector<std::string> texts(in.count());
  for (std::string& text : texts) text = to_utf8(in.text());
  return texts;
}

Rank read_rank(PayloadReader& in) {
  if (in.is_at_end()) return {};
  return {static_cast<uint32_t>(in.number_below(kMostRanks)),
          static_cast<uint32_t>(in.number_below(kMostRanks + 1))};
}

Membership read_membership(PayloadReader& in) {
  Membership membership{.job = in.number(),
                        .clock = in.number(),
                        .clock_ns = in.number(),
                        .unix_time_ns = in.number()};
  membership.chosen = RankSet::parse(in.text()).value_or(RankSet());
  membership.rank = read_rank(in);
  return membership;
}

std::string past(Limit limit) { return fmt::format("past the limit on {}", subject_of(limit)); }

// With more streams than this, those that have the same fault share a notice.
constexpr size_t kMostNamed = 4;

// Reads one stream's chunk headers, and the payloads of all but its events.
class StreamIndexer {
 public:
  // Adds the stream to the trace, whose `streams` must have room. Times are ticks until `settle`.
  StreamIndexer(Trace& trace, const std::filesystem::path& path, ChunkSource& scanner)
      : trace_(trace),
        index_(trace.streams.size()),
        stream_(trace.streams.emplace_back(Stream{path, scanner.size(), {}, {}})) {
    while (scanner.next()) {
      try {
        read_chunk(scanner);
      } catch (const PastLimit& refusal) {
        ++refused_[refusal.limit];
      } catch (const Malformed&) {
        ++lost_chunks_;
      }
    }
    for (const auto& [number, lifetime] : lifetimes_) {
      const bool has_lost_its_start = lifetime.process->command.empty();
      if (has_lost_its_start) lifetime.process->rank = stream_.membership.rank;
    }
    lost_chunks_ += scanner.missing_chunks();
    skipped_bytes_ = scanner.skipped_bytes();
    if (!stream_.timebase.is_usable()) {
      for (const auto& [number, thread] : stream_.threads) thread->chunks.clear();
    }
    trace_.bytes += stream_.bytes - deleted_bytes_;
    stream_.is_being_written = !stream_.outcome && File::open(path, O_RDONLY).is_locked_elsewhere();
    if (stream_.is_being_written) trace_.add_notice(Notice::kUnderWay, 1);
  }

  StreamClock take_clock() { return {last_, std::move(exchanges_)}; }

  void settle() {
    const Timebase& timebase = stream_.timebase;
    if (!timebase.is_usable()) return samples_.discard();
    stream_.end_ns = timebase.to_ns(last_);
    if (index_ == 0) trace_.run.duration_ns = stream_.end_ns - timebase.to_ns(0);
    // A launcher's own node has no events, and nothing but the wall clock to place it by.
    if (lifetimes_.empty() && trace_.clocks.count > 1 && !stream_.membership.rank.is_known())
      return samples_.discard();
    const bool is_first = trace_.end_ns == 0;
    trace_.start_ns = std::min(is_first ? Window::kForever : trace_.start_ns, timebase.to_ns(0));
    trace_.end_ns = std::max(trace_.end_ns, stream_.end_ns);
    if (kept_from_)
      trace_.kept_from_ns = std::max(trace_.kept_from_ns, timebase.to_ns(*kept_from_));
    for (const auto& [number, thread] : stream_.threads) {
      for (ChunkEntry& chunk : thread->chunks) {
        chunk.first_ns = timebase.to_ns(chunk.first_ns);
        chunk.last_ns = timebase.to_ns(chunk.last_ns);
      }
    }
    // Latest first: an image ends no later than the next one with its pid starts.
    std::map<uint32_t, Ticks> next_start;
    for (auto entry = lifetimes_.rbegin(); entry != lifetimes_.rend(); ++entry) {
      const Lifetime& lifetime = entry->second;
      Ticks& successor = next_start.try_emplace(lifetime.process->pid, ~Ticks{0}).first->second;
      const Ticks end = std::min(lifetime.end.value_or(last_), successor);
      lifetime.process->end_ns = timebase.to_ns(std::max(end, lifetime.last_event));
      lifetime.process->start_ns =
          std::min(timebase.to_ns(std::min(lifetime.start, last_)), lifetime.process->end_ns);
      lifetime.process->has_ended = lifetime.end.has_value();
      successor = lifetime.start;
    }
    samples_.settle(list_of<Process*>(lifetimes_, [](auto& each) { return each.second.process; }));
  }

  struct Fault {
    std::string of_one;  // follows the file's name
    std::string of_many;
  };

  [[nodiscard]] std::vector<Fault> faults() const {
    std::vector<Fault> faults;
    if (lost_chunks_ != 0) {
      faults.push_back({"is damaged: it lacks " + counted(lost_chunks_, "chunk"), "lack chunks"});
    }
    for (const auto& [limit, chunks] : refused_) {
      faults.push_back(
          {fmt::format("is {}, so it is read without {}", past(limit), counted(chunks, "chunk")),
           fmt::format("are {}, so they are read without some chunks", past(limit))});
    }
    if (skipped_bytes_ != 0) {
      faults.push_back({"is damaged: " + counted(skipped_bytes_, "byte") + " could not be read",
                        "have bytes that could not be read"});
    }
    if (!stream_.outcome && !stream_.is_being_written) {
      faults.push_back(
          {"has no end: it is still being written, its collector was killed, or it was cut",
           "have no end: they are still being written, their collectors were killed, or they were "
           "cut"});
    }
    if (!stream_.timebase.is_usable() && !stream_.threads.empty()) {
      faults.push_back({"has lost its clock, so none of its events can be read",
                        "have lost their clocks, so none of their events can be read"});
    }
    return faults;
  }

 private:
  struct Lifetime {
    Process* process = nullptr;
    Ticks start = ~Ticks{0};
    Ticks last_event = 0;
    std::optional<Ticks> end;
  };

  Lifetime& lifetime_of(const Origin& origin) {
    Lifetime& lifetime = lifetimes_[origin.process];
    if (lifetime.process == nullptr) {
      trace_.processes.push_back({trace_.processes.size(), index_, origin.pid, {}});
      lifetime.process = &trace_.processes.back();
    }
    return lifetime;
  }

  Thread& thread_of(const Origin& origin) {
    Thread*& thread = stream_.threads[origin.thread];
    if (thread == nullptr) {
      trace_.threads.push_back(
          {trace_.threads.size(), lifetime_of(origin).process, origin.tid, ""});
      thread = &trace_.threads.back();
      lifetime_of(origin).process->threads.push_back(thread);
    }
    return *thread;
  }

  void note_events(const ChunkHeader& header, uint64_t end) {
    Thread& thread = thread_of(header.origin);
    if (header.last < header.first ||
        (!thread.chunks.empty() && header.first < thread.chunks.back().last_ns)) {
      throw Malformed();
    }
    thread.has_crossing |= (header.flags & kHasCrossing) != 0;
    thread.chunks.push_back({end - header.payload_bytes - sizeof header, header.first, header.last,
                             header.payload_bytes, header.header_checksum, header.events,
                             (header.flags & kHasNoSpans) == 0});
    Lifetime& lifetime = lifetime_of(header.origin);
    lifetime.start = std::min(lifetime.start, header.first);
    lifetime.last_event = std::max(lifetime.last_event, header.last);
    trace_.events += header.events;
  }

  // Earlier releases stored secrets.
  static std::vector<std::string> read_command(PayloadReader& in) {
    return without_secrets(read_texts(in));
  }

  void read_process(Process& process, PayloadReader& in) {
    process.command = read_command(in);
    process.rank = read_rank(in);
    if (!process.rank.is_known()) return;
    trace_.ranks = std::max({trace_.ranks, process.rank.number + 1, process.rank.of});
  }

  void read_run(PayloadReader& in) {
    Run run{read_command(in), to_utf8(in.text()), in.number(), 0, {}};
    stream_.host = run.host;
    if (trace_.run.command.empty()) trace_.run = std::move(run);
  }

  void read_notice(PayloadReader& in) {
    trace_.add_notice(
        {to_utf8(in.text()), in.up_to(Severity::kDamage), in.number(), to_utf8(in.text())});
  }

  // Only the first matters, and only if those before it are gone.
  void read_part(const ChunkHeader& header, uint64_t gap_bytes, PayloadReader& in) {
    if (std::exchange(has_parts_, true)) return;
    // A cut in the stream's own file, which ends with a clock, would pass for deleted parts.
    if (!stream_.timebase.is_usable()) ++lost_chunks_;
    if (in.number() == 0) return;
    kept_from_ = header.first;
    deleted_bytes_ = gap_bytes;
    for (size_t left = in.count(); left > 0; --left) read_notice(in);
  }

  void read_chunk(ChunkSource& scanner) {
    const ChunkHeader& header = scanner.header();
    const uint64_t step = scanner.position() - std::exchange(position_, scanner.position());
    at_most(kMostThreads, header.origin.thread, Limit::kThreads);
    check_size(header);
    last_ = std::max(last_, header.last);
    if (header.kind == ChunkKind::kEvents) {
      note_events(header, scanner.position());
      return;
    }
    PayloadReader in(scanner.payload());
    switch (header.kind) {
      case ChunkKind::kRun: read_run(in); break;
      case ChunkKind::kMembership: stream_.membership = read_membership(in); break;
      case ChunkKind::kExchange:
        exchanges_.push_back({in.number(), in.number(), in.number(), in.number()});
        break;
      case ChunkKind::kClock:
        stream_.timebase.add({header.first, in.number()});
        stream_.timebase.add({header.last, in.number()});
        break;
      case ChunkKind::kProcess:
        lifetime_of(header.origin).start = header.first;
        read_process(*lifetime_of(header.origin).process, in);
        break;
      case ChunkKind::kProcessEnd: lifetime_of(header.origin).end = header.last; break;
      case ChunkKind::kThread:
        thread_of(header.origin).name = to_utf8(in.text());
        if (in.is_at_end()) break;
        thread_of(header.origin).track = {in.known_or(TrackKind::kThread, TrackKind::kMemory),
                                          static_cast<int32_t>(in.number()), in.number()};
        break;
      case ChunkKind::kNotice: read_notice(in); break;
      case ChunkKind::kPart:
        read_part(header, step - sizeof header - header.payload_bytes, in);
        break;
      case ChunkKind::kEnd:
        stream_.outcome = {in.up_to(Outcome::Kind::kSignalled),
                           static_cast<int>(in.number_below(256))};
        if (!in.is_at_end()) stream_.cost = {in.number(), in.number()};
        break;
      case ChunkKind::kSampledProcess: samples_.note_process(header, read_command(in), in); break;
      case ChunkKind::kSampledThread: samples_.note_thread(header, in); break;
      case ChunkKind::kSamples: samples_.note_samples(header, scanner.position()); break;
      default: break;  // stacks are read on demand, and later releases may add kinds
    }
  }

  Trace& trace_;
  size_t index_;
  Stream& stream_;
  std::map<uint32_t, Lifetime> lifetimes_;
  SampleIndexer samples_{trace_, index_};
  Ticks last_ = 0;
  uint64_t position_ = 0;
  bool has_parts_ = false;
  std::optional<Ticks> kept_from_;
  uint64_t deleted_bytes_ = 0;
  std::vector<Exchange> exchanges_;
  std::map<Limit, uint64_t> refused_;  // chunks
  uint64_t lost_chunks_ = 0;
  uint64_t skipped_bytes_ = 0;
};

std::string name_of(const std::filesystem::path& stream) {
  return to_utf8(stream.filename().string());
}

using Paths = std::vector<std::filesystem::path>;

// Starts afresh, with all but `others`. Files that are no streams become notices, unless all are.
std::deque<StreamIndexer> index_streams(Trace& trace, const Paths& paths, Readers& readers,
                                        const std::set<std::filesystem::path>& others = {}) {
  trace.streams.clear();
  trace.processes.clear();
  trace.threads.clear();
  trace.sampled_processes.clear();
  trace.sampled_threads.clear();
  trace.notices.clear();
  trace.run = {};
  trace.bytes = trace.events = trace.samples = trace.ranks = 0;
  trace.streams.reserve(paths.size());

  std::deque<StreamIndexer> indexers;
  std::string failure;
  for (size_t at = 0; at < paths.size(); ++at) {
    if (others.contains(paths[at])) continue;
    try {
      const auto source = readers.open(at, paths[at]);
      indexers.emplace_back(trace, paths[at], *source);
      trace.streams.back().reader = readers.reader_of(at);
    } catch (const Error& error) {
      failure = error.what();
      trace.add_notice(Notice::kStreamDamaged, 1, to_utf8(failure));
    }
  }
  if (trace.streams.empty()) throw Error("{}", failure);
  return indexers;
}

void report_damage(Trace& trace, const std::deque<StreamIndexer>& indexers) {
  struct Affected {
    size_t count = 0;
    RankSet ranks;
  };
  std::map<std::string, Affected> by_fault;
  for (size_t index = 0; index < indexers.size(); ++index) {
    for (const StreamIndexer::Fault& fault : indexers[index].faults()) {
      Affected& affected = by_fault[fault.of_many];
      ++affected.count;
      const Rank rank = trace.streams[index].membership.rank;
      if (rank.is_known()) affected.ranks.add(rank.number);
    }
  }
  for (size_t index = 0; index < indexers.size(); ++index) {
    for (const StreamIndexer::Fault& fault : indexers[index].faults()) {
      if (by_fault[fault.of_many].count > kMostNamed) continue;
      trace.add_notice(Notice::kStreamDamaged, 1,
                       name_of(trace.streams[index].path) + " " + fault.of_one);
    }
  }
  for (const auto& [fault, affected] : by_fault) {
    if (affected.count <= kMostNamed) continue;
    trace.add_notice(Notice::kStreamDamaged, affected.count,
                     fmt::format("{} {}",
                                 affected.ranks.size() == affected.count
                                     ? "the streams of " + affected.ranks.phrase()
                                     : counted(affected.count, "stream"),
                                 fault));
  }
}

}  // namespace

std::string Process::name() const {
  return command.empty() ? "" : std::filesystem::path(command[0]).filename().string();
}

Trace::Trace(const std::filesystem::path& folder) : Trace(list_streams(folder), Readers()) {}

Trace::Trace(const Paths& paths, Readers&& readers)
    : path(paths.at(0).parent_path()), reader(readers.own()) {
  std::deque<StreamIndexer> indexers = index_streams(*this, paths, readers);
  if (const auto others = streams_of_other_jobs(*this); !others.empty()) {
    indexers = index_streams(*this, paths, readers, {others.begin(), others.end()});
    add_notice(
        Notice::kOtherJob, others.size(),
        name_of(others[0]) +
            (others.size() == 1 ? "" : " and " + readable_count(others.size() - 1) + " more"));
  }
  report_damage(*this, indexers);
  std::vector<StreamClock> stream_clocks;
  stream_clocks.reserve(indexers.size());
  for (StreamIndexer& indexer : indexers) stream_clocks.push_back(indexer.take_clock());
  align_clocks(*this, stream_clocks, readers);
  for (StreamIndexer& indexer : indexers) indexer.settle();
  if (kept_from_ns > start_ns) {
    add_notice(Notice::kKeptLast, 1, readable_duration(kept_from_ns - start_ns));
    run.unix_time_ns += kept_from_ns - start_ns;
    run.duration_ns -= std::min(run.duration_ns, kept_from_ns - start_ns);
    start_ns = kept_from_ns;
    set_filter({});
  }
  run.outcome = streams[0].outcome.value_or(Outcome{});
  describe_job(*this);
  if (paths.size() > 1) shorten_notices();
}

// Every rank may have its own words for the same trouble.
void Trace::shorten_notices() {
  constexpr size_t kMostOfAKind = 12;
  std::map<std::string, std::pair<size_t, size_t>> kinds;  // how many, and where the rest go
  std::vector<NoticeEntry> kept;
  for (NoticeEntry& notice : notices) {
    auto& [count, rest] = kinds[notice.key];
    if (++count <= kMostOfAKind) {
      rest = kept.size();
      kept.push_back(std::move(notice));
    } else {
      kept[rest].count += notice.count;
    }
  }
  for (const auto& [key, kind] : kinds) {
    if (kind.first <= kMostOfAKind) continue;
    kept[kind.second].message +=
        fmt::format(" (and {} more of this kind)", readable_count(kind.first - kMostOfAKind));
  }
  notices = std::move(kept);
}

void Trace::add_notice(NoticeEntry notice) {
  const auto same = std::ranges::find(notices, notice.message, &NoticeEntry::message);
  if (same == notices.end()) {
    notices.push_back(std::move(notice));
  } else {
    same->count += notice.count;
  }
}

void Trace::add_notice(Notice notice, uint64_t count, std::string_view detail) {
  const NoticeSpec& spec = spec_of(notice);
  add_notice({std::string(spec.key), spec.severity, count, message_of(notice, detail)});
}

void Trace::report(const Faults& found) {
  faults = found;
  for (const NoticeEntry& earlier : std::exchange(reported_, {})) {
    const auto same = std::ranges::find(notices, earlier.message, &NoticeEntry::message);
    if (same == notices.end()) continue;
    same->count -= earlier.count;
    if (same->count == 0) notices.erase(same);
  }
  const auto add = [this](Notice notice, uint64_t count, const std::string& detail = "") {
    add_notice(notice, count, detail);
    reported_.push_back({"", {}, count, message_of(notice, detail)});
  };

  // Events and chunks, by stream and cause.
  std::map<std::pair<size_t, Limit>, std::pair<uint64_t, uint64_t>> lost;
  for (const LostChunk& chunk : faults.lost) {
    auto& [lost_events, chunks] = lost[{chunk.stream, chunk.past}];
    lost_events += chunk.events;
    ++chunks;
  }
  size_t named = 0;
  for (const auto& [where, counts] : lost) {
    const auto [stream, limit] = where;
    if (named++ == kMostNamed) {
      add(Notice::kStreamDamaged, lost.size() - kMostNamed,
          "events are damaged in " + counted(lost.size() - kMostNamed, "more stream"));
      break;
    }
    add(Notice::kStreamDamaged, 1,
        fmt::format(
            "{} is {} {} in {}", name_of(streams[stream].path),
            limit == Limit::kNone ? "damaged: it lacks" : past(limit) + ", so it is read without",
            counted(counts.first, "event"), counted(counts.second, "chunk")));
  }
  if (faults.stray_ends != 0) {
    add(Notice::kStreamDamaged, faults.stray_ends, "the trace ends ranges that it never began");
  }
  // In a damaged trace, a stop with no start is not the program's fault.
  if (faults.stray_stops != 0 && is_complete() && kept_from_ns == 0)
    add(Notice::kUnknownStop, faults.stray_stops);
}

bool Trace::has(Notice notice) const {
  return std::ranges::count(notices, spec_of(notice).key, &NoticeEntry::key) != 0;
}

uint64_t Trace::total(Severity severity) const {
  uint64_t sum = 0;
  for (const NoticeEntry& notice : notices) sum += notice.severity == severity ? notice.count : 0;
  return sum;
}

}  // namespace furrow::trace
