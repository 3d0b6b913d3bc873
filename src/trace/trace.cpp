#include "trace/trace.h"

#include <algorithm>
#include <map>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "trace/chunk_scanner.h"
#include "trace/folder.h"
#include "trace/payload.h"
#include "trace/stream_writer.h"

namespace furrow::trace {
namespace {

std::vector<std::string> read_texts(PayloadReader& in) {
  std::vector<std::string> texts(in.count());
  for (std::string& text : texts) text = to_utf8(in.text());
  return texts;
}

// Reads one stream's chunk headers, and the payloads of all but its events.
class StreamIndexer {
 public:
  StreamIndexer(Trace& trace, const std::filesystem::path& path,
                std::unique_ptr<ChunkSource> source)
      : trace_(trace), source_(std::move(source)), stream_{path, scanner_.size(), {}, {}} {}

  void read() {
    uint64_t malformed = 0;
    while (scanner_.next()) {
      try {
        read_chunk(scanner_.header());
      } catch (const Malformed&) {
        ++malformed;
      }
    }
    report_damage(malformed);
    stream_.timebase.is_usable() ? settle_times() : forget_chunks();
    if (trace_.streams.empty()) trace_.run = run_;
    stream_.host = run_.host;
    trace_.bytes += stream_.bytes;
    trace_.streams.push_back(std::move(stream_));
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
      trace_.processes.push_back({trace_.processes.size(), trace_.streams.size(), origin.pid, {}});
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

  void note_events(const ChunkHeader& header) {
    Thread& thread = thread_of(header.origin);
    if (header.last < header.first ||
        (!thread.chunks.empty() && header.first < thread.chunks.back().last_ns)) {
      throw Malformed();
    }
    thread.has_crossing |= (header.flags & kHasCrossing) != 0;
    // The times are ticks until `settle_times`.
    thread.chunks.push_back({scanner_.position() - header.payload_bytes - sizeof header,
                             header.first, header.last, header.payload_bytes,
                             header.header_checksum, header.events,
                             (header.flags & kHasNoSpans) == 0});
    Lifetime& lifetime = lifetime_of(header.origin);
    lifetime.start = std::min(lifetime.start, header.first);
    lifetime.last_event = std::max(lifetime.last_event, header.last);
    trace_.events += header.events;
  }

  void read_rank(Process& process, PayloadReader& in) {
    process.rank = {static_cast<uint32_t>(in.number_below(kMostRanks)),
                    static_cast<uint32_t>(in.number_below(kMostRanks + 1))};
    trace_.ranks = std::max({trace_.ranks, process.rank.number + 1, process.rank.of});
  }

  void read_chunk(const ChunkHeader& header) {
    last_ = std::max(last_, header.last);
    if (header.kind == ChunkKind::kEvents) {
      note_events(header);
      return;
    }
    PayloadReader in(scanner_.payload());
    switch (header.kind) {
      case ChunkKind::kRun: run_ = {read_texts(in), to_utf8(in.text()), in.number(), 0, {}}; break;
      case ChunkKind::kClock:
        stream_.timebase.add({header.first, in.number()});
        stream_.timebase.add({header.last, in.number()});
        break;
      case ChunkKind::kProcess:
        lifetime_of(header.origin).start = header.first;
        lifetime_of(header.origin).process->command = read_texts(in);
        if (!in.is_at_end()) read_rank(*lifetime_of(header.origin).process, in);
        break;
      case ChunkKind::kProcessEnd: lifetime_of(header.origin).end = header.last; break;
      case ChunkKind::kThread:
        thread_of(header.origin).name = to_utf8(in.text());
        if (in.is_at_end()) break;
        thread_of(header.origin).track = {in.up_to(TrackKind::kMemory),
                                          static_cast<int32_t>(in.number()), in.number()};
        break;
      case ChunkKind::kNotice:
        trace_.add_notice(
            {to_utf8(in.text()), in.up_to(Severity::kDamage), in.number(), to_utf8(in.text())});
        break;
      case ChunkKind::kEnd:
        run_.outcome = {in.up_to(Outcome::Kind::kSignalled),
                        static_cast<int>(in.number_below(256))};
        if (!in.is_at_end()) stream_.cost = {in.number(), in.number()};
        ended_ = true;
        break;
      default: throw Malformed();
    }
  }

  void forget_chunks() {
    for (const auto& [number, thread] : stream_.threads) thread->chunks.clear();
  }

  void settle_times() {
    const Timebase& timebase = stream_.timebase;
    run_.duration_ns = timebase.to_ns(last_) - timebase.to_ns(0);
    const bool is_first = trace_.end_ns == 0;
    trace_.start_ns = std::min(is_first ? Window::kForever : trace_.start_ns, timebase.to_ns(0));
    trace_.end_ns = std::max(trace_.end_ns, timebase.to_ns(last_));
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
      successor = lifetime.start;
    }
  }

  void report_damage(uint64_t malformed) {
    const auto report = [this](const std::string& what) {
      trace_.add_notice(Notice::kStreamDamaged, 1,
                        to_utf8(stream_.path.filename().string()) + what);
    };
    const uint64_t lost = scanner_.missing_chunks() + malformed;
    if (lost != 0) report(" is damaged: it lacks " + counted(lost, "chunk"));
    if (scanner_.skipped_bytes() != 0) {
      report(" is damaged: " + counted(scanner_.skipped_bytes(), "byte") + " could not be read");
    }
    if (!ended_) {
      report(" has no end: it is still being written, its collector was killed, or it was cut");
    }
    if (!stream_.timebase.is_usable() && !stream_.threads.empty()) {
      report(" has lost its clock, so none of its events can be read");
    }
  }

  Trace& trace_;
  std::unique_ptr<ChunkSource> source_;
  ChunkSource& scanner_ = *source_;
  Stream stream_;
  Run run_;
  std::map<uint32_t, Lifetime> lifetimes_;
  Ticks last_ = 0;
  bool ended_ = false;
};

}  // namespace

std::string Process::name() const {
  return command.empty() ? "" : std::filesystem::path(command[0]).filename().string();
}

Trace::Trace(const std::filesystem::path& folder) : Trace(list_streams(folder), {}) {}

Trace::Trace(const std::vector<std::filesystem::path>& paths,
             const std::function<std::unique_ptr<ChunkSource>(size_t)>& open) {
  std::string failure;
  for (size_t at = 0; at < paths.size(); ++at) {
    try {
      StreamIndexer(*this, paths[at], open ? open(at) : std::make_unique<ChunkScanner>(paths[at]))
          .read();
    } catch (const Error& error) {
      failure = error.what();
      add_notice(Notice::kStreamDamaged, 1, to_utf8(failure));
    }
  }
  if (streams.empty()) throw Error("{}", failure);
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

  std::map<size_t, std::pair<uint64_t, uint64_t>> lost;  // events and chunks, by stream
  for (const LostChunk& chunk : faults.lost) {
    lost[chunk.stream].first += chunk.events;
    ++lost[chunk.stream].second;
  }
  for (const auto& [stream, counts] : lost) {
    add(Notice::kStreamDamaged, 1,
        fmt::format("{} is damaged: it lacks {} in {}",
                    to_utf8(streams[stream].path.filename().string()),
                    counted(counts.first, "event"), counted(counts.second, "chunk")));
  }
  if (faults.stray_ends != 0) {
    add(Notice::kStreamDamaged, faults.stray_ends, "the trace ends ranges that it never began");
  }
  // In a damaged trace, a stop with no start is not the program's fault.
  if (faults.stray_stops != 0 && is_complete()) add(Notice::kUnknownStop, faults.stray_stops);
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
