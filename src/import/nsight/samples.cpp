// A sample says where a thread was at an instant, and context switches say when it had a CPU.
// Together they account for all of a thread's time, as Furrow's own samples do.
#include <algorithm>

#include "import/limits.h"
#include "import/nsight/call_chains.h"

namespace furrow::import::nsight {
namespace {

using trace::ThreadState;

// In the order that they have at one instant. A backtrace is taken as a thread leaves its CPU.
enum class Moment : uint8_t { kSystemCall, kSample, kBacktrace, kSwitchOut, kExit, kSwitchIn };

// One thread's moments, in order of time.
class Timeline {
 public:
  Timeline(Recording& recording, const Thread& thread, uint64_t period_ns, bool has_switches)
      : recording_(recording),
        thread_(thread),
        period_ns_(period_ns),
        has_switches_(has_switches) {}

  void add(Moment moment, Time time, Time end, CallChains::Stack stack) {
    switch (moment) {
      case Moment::kSystemCall:
        call_ = stack;
        call_end_ = end;
        return;
      case Moment::kBacktrace: backtrace_ = stack; return;
      case Moment::kSample: return add_sample(time, stack);
      case Moment::kSwitchIn: return switch_in(time);
      case Moment::kSwitchOut:
      case Moment::kExit:
        run_until(time);
        if (is_too_long(unclaimed_ns_)) add_unsampled();
        is_running_ = false;
        off_ = moment == Moment::kExit ? std::nullopt : std::optional(stack.state);
    }
  }

  void finish() { add_unsampled(); }

 private:
  // Such as time in the kernel, where that is not sampled. The next sample says nothing of it.
  [[nodiscard]] bool is_too_long(uint64_t ns) const { return ns > 4 * period_ns_; }

  void run_until(Time time) {
    if (is_running_) unclaimed_ns_ += static_cast<uint64_t>(time - since_);
    since_ = time;
  }

  void add_unsampled() { add_unsampled(since_, std::exchange(unclaimed_ns_, 0)); }
  void add_unsampled(Time time, uint64_t ns) {
    if (ns != 0 && has_switches_) recording_.sample(thread_, time, ns, ThreadState::kRunning, {});
  }

  // It stands for the time on a CPU since the one before.
  void add_sample(Time time, CallChains::Stack stack) {
    const bool is_first = !is_running_;
    run_until(time);
    uint64_t weight_ns = std::exchange(unclaimed_ns_, 0);
    if (is_too_long(weight_ns)) {
      add_unsampled(time - static_cast<Time>(period_ns_), weight_ns - period_ns_);
      weight_ns = period_ns_;
    }
    if (is_first && weight_ns == 0) weight_ns = period_ns_;
    recording_.sample(thread_, time, weight_ns, stack.state, stack.id);
    is_running_ = true;
    off_.reset();
    backtrace_.reset();
  }

  void switch_in(Time time) {
    if (off_ && time > since_) {
      CallChains::Stack stack = backtrace_.value_or(CallChains::Stack{{}, ThreadState::kOther});
      if (call_end_ > since_) stack = {backtrace_ ? stack.id : call_.id, call_.state};
      recording_.sample(thread_, time, static_cast<uint64_t>(time - since_),
                        off_ == ThreadState::kOther ? stack.state : *off_, stack.id);
    }
    since_ = time;
    is_running_ = true;
    off_.reset();
    backtrace_.reset();
  }

  Recording& recording_;
  const Thread& thread_;
  uint64_t period_ns_;  // 0 if it has no samples
  bool has_switches_;
  bool is_running_ = false;
  Time since_ = 0;
  uint64_t unclaimed_ns_ = 0;
  std::optional<ThreadState> off_;
  std::optional<CallChains::Stack> backtrace_;
  CallChains::Stack call_;
  Time call_end_ = -kNoEnd;
};

class SampleReader {
 public:
  explicit SampleReader(Session& session) : session_(session), recording_(session.recording) {}

  void read() {
    if (session_.processes.empty()) find_only_process();
    read_switches();
    read_stacks();
    if (moments_.size() != 0) read_blocking_calls();
    recording_.left_out("samples and context switches of processes that were not traced", foreign_);
    write();
  }

 private:
  struct Sampled {
    const Thread* thread = nullptr;
    std::optional<Time> last_sample;
    bool has_switches = false;
  };

  // Where nothing but the CPU was traced. Of several processes, any might be another user's.
  void find_only_process() {
    Table table(session_.database, "COMPOSITE_EVENTS");
    const Column id = table.column("globalTid");
    std::set<int64_t> pids;
    while (pids.size() < 2 && table.next()) pids.insert(Session::pid_in(id));
    if (pids.size() == 1) session_.processes[*pids.begin()] = &recording_.process(*pids.begin());
  }

  // Null if the row is to be left out.
  Sampled* owner_of(const Column& id, const Column& start) {
    if (session_.traced(Session::pid_in(id)) == nullptr) {
      ++foreign_;
      return nullptr;
    }
    const std::optional<Time> time = start_in(start, recording_);
    if (!time) return nullptr;
    if (*time <= -kLatestTime || *time >= kLatestTime) {
      recording_.unreadable("their times are impossible");
      return nullptr;
    }
    const Thread& thread = session_.thread(id);
    Sampled& sampled = threads_[thread.number];
    sampled.thread = &thread;
    return &sampled;
  }

  void add(const Sampled& owner, Moment moment, Time time, CallChains::Stack stack, Time end = 0) {
    moments_.add(
        {owner.thread->number, time, 0, static_cast<uint32_t>(moment)},
        {static_cast<uint64_t>(end), static_cast<uint64_t>(stack.id), index_of(stack.state)});
  }

  // Before schema 3 a switch does not say why, and a thread that was preempted counts as blocked.
  void read_switches() {
    Strings states(session_.database, "ENUM_SAMPLING_THREAD_STATE", "name");
    Table table(session_.database, "SCHED_EVENTS");
    const auto [start, id, is_in, state_id] =
        table.columns("start", "globalTid", "isSchedIn", "threadState");
    while (table.next()) {
      Sampled* owner = owner_of(id, start);
      if (owner == nullptr) continue;
      owner->has_switches = true;
      const std::string_view name = states[state_id];
      const ThreadState state = name == "Running"   ? ThreadState::kReady
                                : name == "Stopped" ? ThreadState::kStopped
                                                    : ThreadState::kOther;
      const Moment out = name == "Terminated" ? Moment::kExit : Moment::kSwitchOut;
      add(*owner, is_in.integer() != 0 ? Moment::kSwitchIn : out, start.integer(), {{}, state});
    }
  }

  void read_stacks() {
    constexpr size_t kEnoughGaps = 1 << 14;
    CallChains chains(session_, "SAMPLING_CALLCHAINS");
    Table table(session_.database, "COMPOSITE_EVENTS");
    const auto [chain, start, id, cycles] = table.columns("id", "start", "globalTid", "cpuCycles");
    table.order_by("id");
    std::vector<Time> gaps;
    while (table.next()) {
      Sampled* owner = owner_of(id, start);
      if (owner == nullptr) continue;
      const Time time = start.integer();
      if (cycles && cycles.integer() == 0) {
        add(*owner, Moment::kBacktrace, time, chains.of(chain.integer(), ThreadState::kOther));
        continue;
      }
      add(*owner, Moment::kSample, time, chains.of(chain.integer(), ThreadState::kRunning));
      const Time gap = time - std::exchange(owner->last_sample, time).value_or(time);
      if (gap > 0 && gap < kLongestEvent && gaps.size() < kEnoughGaps) gaps.push_back(gap);
    }
    // The rate itself is only among the recorder's settings, which are never read.
    std::ranges::sort(gaps);
    if (!gaps.empty()) period_ns_ = static_cast<uint64_t>(gaps[gaps.size() / 2]);
  }

  void read_blocking_calls() {
    CallChains chains(session_, "OSRT_CALLCHAINS");
    Table table(session_.database, "OSRT_API");
    const auto [start, end, id, name, chain] =
        table.columns("start", "end", "globalTid", "nameId", "callchainId");
    table.order_by("callchainId");
    while (table.next()) {
      const auto owner = start.time() ? threads_.find(session_.thread(id).number) : threads_.end();
      if (owner == threads_.end() || !owner->second.has_switches) continue;
      const ThreadState state = state_in_system_call(session_.strings[name]);
      add(owner->second, Moment::kSystemCall, start.integer(),
          chain ? chains.of(chain.integer(), state) : CallChains::Stack{{}, state},
          end.time().value_or(kNoEnd));
    }
  }

  void write() {
    std::optional<Timeline> timeline;
    uint64_t current = 0;
    moments_.drain([&](const Spool::Key& key, Spool::Words words) {
      if (std::exchange(current, key.group) != key.group || !timeline) {
        if (timeline) timeline->finish();
        const Sampled& owner = threads_[key.group];
        timeline.emplace(recording_, *owner.thread, owner.last_sample ? period_ns_ : 0,
                         owner.has_switches);
        session_.traced(owner.thread->process->pid)->sampling = {trace::SamplingWay::kPerfEvents,
                                                                 period_ns_};
      }
      timeline->add(
          static_cast<Moment>(key.depth), key.time, static_cast<Time>(words[0]),
          {static_cast<trace::CallStackId>(words[1]), static_cast<ThreadState>(words[2])});
    });
    if (timeline) timeline->finish();
  }

  Session& session_;
  Recording& recording_;
  Spool moments_{recording_.scratch()};
  std::unordered_map<uint64_t, Sampled> threads_;  // by number
  uint64_t period_ns_ = 1'000'000;                 // Nsight's default
  uint64_t foreign_ = 0;
};

}  // namespace

void read_samples(Session& session) { SampleReader(session).read(); }

}  // namespace furrow::import::nsight
