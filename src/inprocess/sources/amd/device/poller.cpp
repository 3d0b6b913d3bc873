#include "inprocess/sources/amd/device/poller.h"

#include <sys/prctl.h>

#include <string>

#include "common/ring/clock.h"
#include "inprocess/sources/amd/device/runtime.h"
#include "inprocess/sources/amd/globals.h"
#include "inprocess/sources/amd/recorder.h"
#include "inprocess/support/warning.h"

namespace furrow::amd {
namespace {

constexpr uint64_t kShortestSleepNs = 5'000;
constexpr uint64_t kAwaitedSleepNs = 100'000;
constexpr uint64_t kLongestSleepNs = 1'000'000;

[[gnu::tls_model("initial-exec")]] constinit thread_local bool this_thread_polls = false;

size_t count_expected(const WorkList& list, std::optional<size_t> tool) {
  size_t count = 0;
  for (const Work* work = list.first(); work != nullptr; work = work->next) {
    if (work->state.is_heard && consumer::awaits_end(work->events, tool)) ++count;
  }
  return count;
}

void warn_of_unfinished(size_t count, std::string_view when) {
  if (count == 0) return;
  warn({"tools get no record of ", std::to_string(count),
        count == 1 ? " kernel or copy that was" : " kernels or copies that were",
        " unfinished when ", when});
}

std::optional<hsa::Times> ask_for_times(const Work& work) {
  const bool is_stamped = work.state.timestamps.device_ticks.end != 0;
  hsa::Times ticks{};
  if (work.state.kind == Work::Kind::kKernel) {
    if (!is_stamped ||
        runtime.profiling_get_dispatch_time(work.state.agent, work.signal, &ticks) != hsa::kSuccess)
      return std::nullopt;
  } else if ((work.state.kind == Work::Kind::kHostCopy && !is_stamped) ||
             runtime.profiling_get_async_copy_time(work.signal, &ticks) != hsa::kSuccess) {
    return std::nullopt;
  }
  return ticks;
}

// Once it is done, and while the runtime is up.
void read_times(Work& work, HostClock& clock) {
  Work::State& state = work.state;
  state.timestamps.device_ticks = hsa::Signal::at(work.signal).device_ticks;
  if (state.kind == Work::Kind::kUnreported) return;

  const std::optional<hsa::Times> ticks = ask_for_times(work);
  if (state.program_times_copies) state.timestamps.copy_times = ticks;
  const hsa::Times bounds{state.submitted_ns, ring::monotonic_ns()};
  clock.refresh(bounds.end);
  state.times = ticks ? clock.from_runtime(*ticks, bounds) : bounds;
  state.boot_times = clock.to_boot_time(state.times);
}

}  // namespace

Poller& Poller::get() { return per_process<Poller>(); }

bool Poller::is_this_thread() { return this_thread_polls; }

std::shared_ptr<Sequence> Poller::open_sequence() {
  const Lock lock(mutex_);
  std::erase_if(sequences_,
                [](const auto& sequence) { return sequence->is_closed && sequence->open == 0; });
  return sequences_.emplace_back(std::make_shared<Sequence>());
}

void Poller::abandon(Sequence& sequence) {
  sequence.is_closed = true;
  while (Work* work = sequence.running.pop()) {
    work->state.is_abandoned = true;
    done_.push(*work);
  }
}

void Poller::close_sequence(Sequence& sequence) {
  Lock lock(mutex_);
  sequence.running.move_done(done_, SIZE_MAX);
  const size_t unfinished = count_expected(sequence.running, std::nullopt);
  abandon(sequence);
  lock.unlock();
  warn_of_unfinished(unfinished, "the program destroyed a queue");
  catch_up();
}

Work* Poller::take() {
  if (!is_running_ && !start()) return nullptr;
  Lock lock(mutex_);
  Work* work = spare_ != nullptr ? std::exchange(spare_, spare_->next) : new Work;
  if (std::exchange(work->runtime_generation, runtime_generation_) != runtime_generation_)
    work->signal = 0;
  lock.unlock();

  work->state = {};
  if (work->signal == 0 && runtime.signal_create(1, 0, nullptr, hsa::kSignalWithoutInterrupt,
                                                 &work->signal) != hsa::kSuccess) {
    report_unrecorded_once("GPU work for which the runtime had no signal left");
    put_back(*work);
    return nullptr;
  }
  hsa::Signal& signal = hsa::Signal::at(work->signal);
  signal.value = 1;
  signal.device_ticks = {};
  return work;
}

void Poller::put_back(Work& work) {
  const Lock lock(mutex_);
  work.next = std::exchange(spare_, &work);
}

void Poller::submit(Sequence& sequence, Work& work) {
  const bool is_awaited = work.state.awaited != 0;
  Lock lock(mutex_);
  work.sequence = &sequence;
  sequence.running.push(work);
  ++sequence.open;
  ++open_;
  if (is_awaited) {
    ++awaited_;
    last_activity_ns_ = std::max(last_activity_ns_, work.state.submitted_ns);
  }
  if (sleep_ns_ <= (is_awaited ? 4 * kShortestSleepNs : kLongestSleepNs)) return;
  sleep_ns_ = 0;
  lock.unlock();
  bell_.ring();
}

void Poller::catch_up() {
  // A tool's callback may be waiting for a lock that our caller holds.
  constexpr std::chrono::seconds kTimeout(2);
  if (is_this_thread()) return;
  Lock lock(mutex_);
  if (open_ == 0) return;
  const uint64_t poll = ++polls_asked_;
  bell_.ring();
  for (uint64_t before = passed_on_;
       !caught_up_.wait_for(lock, kTimeout, [&] { return polls_done_ >= poll; });) {
    if (std::exchange(before, passed_on_) == passed_on_) return;
  }
}

void Poller::flush(std::string_view when, std::optional<size_t> tool) {
  catch_up();
  Lock lock(mutex_);
  size_t count = count_expected(done_, tool);
  for (const auto& sequence : sequences_) count += count_expected(sequence->running, tool);
  lock.unlock();
  warn_of_unfinished(count, when);
}

void Poller::shut_down() {
  Lock lock(mutex_);
  for (const auto& sequence : sequences_) abandon(*sequence);
  const auto destroy_signal_of = [this](const Work& work) {
    if (work.runtime_generation == runtime_generation_ && work.signal != 0)
      runtime.signal_destroy(work.signal);
  };
  for (Work* work = done_.first(); work != nullptr; work = work->next) {
    work->state.is_abandoned = true;
    // A thread of the runtime's makes a copy within the host, and may yet use the signal.
    if (work->state.kind != Work::Kind::kHostCopy) destroy_signal_of(*work);
  }
  for (const Work* work = spare_; work != nullptr; work = work->next) destroy_signal_of(*work);
  ++runtime_generation_;
  lock.unlock();
  catch_up();
}

bool Poller::start() {
  if (is_running_.exchange(true) || start_thread()) return true;
  is_running_ = false;
  report_unrecorded_once("GPU work for which no thread could be started");
  return false;
}

// Work can end in any order, but looking at all of a long sequence may take only a share of the
// time.
void Poller::gather(bool is_full) {
  constexpr size_t kQuickReach = 64;
  constexpr uint64_t kRestPerPoll = 16;
  const uint64_t began = ring::monotonic_ns();
  is_full = is_full || began >= next_full_poll_ns_;
  for (const auto& sequence : sequences_) {
    sequence->running.move_done(done_, is_full ? SIZE_MAX : kQuickReach);
  }
  if (is_full) next_full_poll_ns_ = began + (ring::monotonic_ns() - began) * kRestPerPoll;
}

void Poller::pass_on(Lock& lock, Work& work) {
  const Work::State& state = work.state;
  const bool is_unreported = std::exchange(in_report_, &work) != &work && !state.is_abandoned;
  if (is_unreported) read_times(work, clock_);
  lock.unlock();
  if (is_unreported && state.ticket != 0)
    recorder()->complete(state.ticket, state.times.start, state.times.end);
  if (is_unreported && state.is_heard) consumer::end_work(work.events, state.boot_times);
  state.id.release();
  if (state.awaited != 0)
    release_signal(state.awaited, state.is_abandoned ? nullptr : &state.timestamps);
  lock.lock();
  in_report_ = nullptr;
  recycle(work);
}

void Poller::recycle(Work& work) {
  Sequence& sequence = *work.sequence;
  if (work.state.position >= sequence.reached) sequence.reached = work.state.position + 1;
  --sequence.open;
  --open_;
  if (work.state.awaited != 0) --awaited_;
  ++passed_on_;
  work.next = std::exchange(spare_, &work);
}

// The longer that work has taken, the less it matters to be a little late.
uint64_t Poller::choose_sleep(uint64_t now_ns) const {
  const uint64_t quiet = now_ns - std::min(now_ns, last_activity_ns_);
  if (awaited_ != 0) {
    return std::clamp(quiet / 32, kShortestSleepNs,
                      std::clamp(quiet / 1024, kAwaitedSleepNs, kLongestSleepNs));
  }
  return open_ != 0 || quiet < 10 * kLongestSleepNs ? kLongestSleepNs : kIdleSleepNs;
}

// The program's destructors may still wait for work, so another thread takes over.
void Poller::leave_from_callback() {
  this_thread_polls = false;
  is_running_ = false;
  start();
}

void Poller::serve(const std::atomic<bool>& should_stop) {
  pthread_setname_np(pthread_self(), "furrow-devices");
  prctl(PR_SET_TIMERSLACK, 1000);
  this_thread_polls = true;

  Lock lock(mutex_);
  if (in_report_ != nullptr) pass_on(lock, *in_report_);
  while (!should_stop) {
    const uint64_t poll = polls_asked_;
    const uint64_t passed_before = passed_on_;
    gather(poll != polls_done_);
    while (Work* work = done_.pop()) pass_on(lock, *work);
    if (std::exchange(polls_done_, poll) != poll) caught_up_.notify_all();

    const uint64_t now = ring::monotonic_ns();
    if (passed_on_ != passed_before) last_activity_ns_ = now;
    const uint64_t sleep = sleep_ns_ = choose_sleep(now);
    lock.unlock();
    if (!bell_.sleep_ns(static_cast<long>(sleep)) && sleep == kIdleSleepNs) {
      exit_if_no_others_are_left();
    }
    lock.lock();
    sleep_ns_ = 0;
  }
}

}  // namespace furrow::amd
