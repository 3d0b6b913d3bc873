#include <atomic>
#include <cstring>
#include <span>
#include <unordered_map>
#include <utility>

#include "base/parallel.h"
#include "trace/clocks/alignment.h"
#include "trace/read/mpi_marks.h"
#include "trace/read/readers.h"
#include "trace/read/share_reader.h"

namespace furrow::trace {
namespace {

struct Task {
  uint64_t rough_ns;
  const Thread* thread;
  const ChunkEntry* chunk;
};

struct Half {
  uint64_t message;  // the hash of its name
  Moment moment;
  bool is_send;
};

class Matcher {
 public:
  Matcher(const Trace& trace, Readers& readers, const std::vector<uint32_t>& clock_of_stream)
      : trace_(trace), readers_(readers), clock_of_stream_(clock_of_stream) {
    for (const Process& process : trace.processes) {
      if (!process.rank.is_known()) continue;
      const uint32_t clock = clock_of_stream[process.stream];
      uint32_t& known = clock_of_rank_.try_emplace(process.rank.number, clock).first->second;
      if (known != clock) known = kSeveral;
    }
  }

  void plan(const std::function<uint64_t(Moment)>& roughly) {
    for (const Thread& thread : trace_.threads) {
      const Process& process = *thread.process;
      if (!trace_.is_ours(process) || !process.rank.is_known() || thread.is_device()) continue;
      for (const ChunkEntry& chunk : thread.chunks) {
        // Until the clocks are aligned, the index has ticks.
        const uint64_t ns = trace_.streams[process.stream].timebase.to_ns(chunk.first_ns);
        tasks_.push_back({roughly({clock_of_stream_[process.stream], ns}), &thread, &chunk});
      }
    }
    std::ranges::sort(tasks_, {}, [](const Task& task) {
      return std::tuple(task.rough_ns, task.thread->process->stream, task.chunk->offset);
    });
  }

  // Of the messages whose hash leaves that remainder. Returns false if too many were half seen.
  bool match(uint64_t parts, uint64_t part, const std::function<void(Moment, Moment)>& use) {
    constexpr size_t kMostHalves = 2 << 20;
    std::unordered_map<uint64_t, Half> waiting;
    std::atomic<bool> fits = true;
    const auto take = [&](const std::vector<Half>& halves) {
      for (const Half& half : halves) {
        if (half.message % parts != part) continue;
        const auto [entry, is_new] = waiting.try_emplace(half.message, half);
        if (is_new) continue;
        const Half other = std::exchange(entry->second, half);
        if (other.is_send == half.is_send) continue;  // from an earlier command of the job
        half.is_send ? use(half.moment, other.moment) : use(other.moment, half.moment);
        waiting.erase(entry);
      }
      if (waiting.size() > kMostHalves) fits = false;
    };
    if (readers_.count() == 1) {
      work_in_order(tasks_.size(), [&](size_t at) -> InTurn {
        return [&, halves = fits ? halves_in(tasks_[at]) : std::vector<Half>()] { take(halves); };
      });
      return fits;
    }
    trade_halves([&](const std::vector<Half>& halves) {
      if (fits) take(halves);
    });
    return std::ranges::all_of(tell_all(fits ? "" : "too many"), &std::string::empty);
  }

 private:
  static constexpr uint32_t kSeveral = ~0U;

  std::vector<std::string> tell_all(std::string_view bytes) {
    return readers_.trade(std::vector(readers_.count(), std::string(bytes)));
  }

  // From the first task of any reader to the last.
  Window common_period() {
    PayloadWriter own;
    if (!tasks_.empty()) own.number(tasks_.front().rough_ns).number(tasks_.back().rough_ns);
    Window period{Window::kForever, 0};
    for (const std::string& bytes : tell_all(own.bytes())) {
      if (bytes.empty()) continue;
      PayloadReader in(bytes);
      period = {std::min(period.from_ns, in.number()), std::max(period.to_ns, in.number())};
    }
    return period;
  }

  // Both halves of a message go to one reader, who takes them in the order that a lone reader
  // would. That is done in rounds of time, to keep memory small.
  void trade_halves(const std::function<void(const std::vector<Half>&)>& take) {
    constexpr uint64_t kEventsPerRound = 4 << 20;  // of each reader
    const uint64_t rounds = trace_.events / readers_.count() / kEventsPerRound + 1;
    const Window period = common_period();
    std::span<const Task> left = tasks_;
    for (uint64_t round = 1; round <= rounds; ++round) {
      const uint64_t until_ns =
          round == rounds ? Window::kForever : period.from_ns + period.length() / rounds * round;
      const std::span due(left.begin(),
                          std::ranges::upper_bound(left, until_ns, {}, &Task::rough_ns));
      left = left.subspan(due.size());
      const std::vector<std::string> incoming = readers_.trade(pack_halves(due));

      std::vector<std::pair<uint64_t, std::string_view>> of_tasks;
      for (const std::string& bytes : incoming) {
        for (PayloadReader in(bytes); !in.is_at_end();)
          of_tasks.push_back({in.number(), in.text()});
      }
      std::ranges::stable_sort(of_tasks, {}, [](const auto& each) { return each.first; });
      for (const auto& [rough_ns, bytes] : of_tasks) {
        std::vector<Half> halves(bytes.size() / sizeof(Half));
        std::memcpy(halves.data(), bytes.data(), bytes.size());
        take(halves);
      }
    }
  }

  // For each reader, the time of each task and the halves in it that are that reader's to match.
  [[nodiscard]] std::vector<std::string> pack_halves(std::span<const Task> tasks) const {
    std::vector<std::string> outgoing(readers_.count());
    work_in_order(tasks.size(), [&](size_t at) -> InTurn {
      std::unordered_map<size_t, std::string> by_reader;
      for (const Half& half : halves_in(tasks[at]))
        by_reader[(half.message >> 32) % outgoing.size()] += bytes_of(half);
      return [&, at, by_reader = std::move(by_reader)] {
        for (const auto& [reader, bytes] : by_reader)
          outgoing[reader] += PayloadWriter().number(tasks[at].rough_ns).text(bytes).bytes();
      };
    });
    return outgoing;
  }

  // Damage is for the readings to report.
  bool decode(const Task& task, EventChunk& chunk) const try {
    std::string buffer;
    StreamFile file(trace_.streams[task.thread->process->stream].path);
    const auto [header, payload] = read_indexed_chunk(file, *task.chunk, buffer);
    chunk.decode_dictionary(header, payload);
    const auto is_message = [](const Label& label) { return MpiMark(label).is_message(); };
    if (std::ranges::none_of(chunk.labels, is_message)) return false;
    chunk.decode(header, payload);
    return true;
  } catch (const Malformed&) {
    return false;
  }

  [[nodiscard]] std::vector<Half> halves_in(const Task& task) const {
    thread_local EventChunk chunk;
    if (!decode(task, chunk)) return {};
    const size_t stream = task.thread->process->stream;
    const uint32_t clock = clock_of_stream_[stream];
    const std::vector<MpiMark> marks(chunk.labels.begin(), chunk.labels.end());
    std::vector<uint64_t> times;
    trace_.streams[stream].timebase.convert(chunk.first, chunk.deltas, times);

    std::vector<Half> halves;
    const uint64_t* words = chunk.words.data();
    for (size_t at = 0; at < chunk.codes.size(); ++at) {
      const uint32_t code = chunk.codes[at];
      if (code < kFirstLabel) {
        words += code == kEndInnermost ? 0 : 1;
        continue;
      }
      if (const MpiMark& mark = marks[code - kFirstLabel]; mark.is_message()) {
        const MessageName name = mark.message(*task.thread, words);
        const bool is_send = mark.role() == Role::kSend;
        const auto peer = clock_of_rank_.find(is_send ? name.receiver : name.sender);
        if (peer != clock_of_rank_.end() && peer->second != clock) {
          halves.push_back({name.hash(), {clock, times[at + 1]}, is_send});
        }
      }
      const Label& label = chunk.labels[code - kFirstLabel];
      words += label.arg_count + leading_words(label.shape);
    }
    return halves;
  }

  const Trace& trace_;
  Readers& readers_;
  const std::vector<uint32_t>& clock_of_stream_;
  std::unordered_map<uint32_t, uint32_t> clock_of_rank_;
  std::vector<Task> tasks_;
};

}  // namespace

void match_messages(const Trace& trace, Readers& readers,
                    const std::vector<uint32_t>& clock_of_stream,
                    const std::function<uint64_t(Moment)>& roughly,
                    const std::function<void(Moment, Moment)>& use) {
  Matcher matcher(trace, readers, clock_of_stream);
  matcher.plan(roughly);
  // What does not fit in memory is done again in halves.
  std::vector<std::pair<uint64_t, uint64_t>> left = {{1, 0}};
  while (!left.empty()) {
    const auto [parts, part] = left.back();
    left.pop_back();
    if (!matcher.match(parts, part, use))
      left.insert(left.end(), {{2 * parts, part}, {2 * parts, part + parts}});
  }
}

}  // namespace furrow::trace
