#include "sdk/device/watcher.h"

#include <sys/prctl.h>

#include <string>

#include "probe/warning.h"
#include "ring/clock.h"
#include "sdk/device/per_process.h"
#include "sdk/device/runtime.h"

namespace furrow::sdk::device {
namespace {

constexpr uint64_t kShortestNapNs = 5'000;
constexpr uint64_t kAwaitedNapNs = 100'000;
constexpr uint64_t kUnhurriedNapNs = 1'000'000;

[[gnu::tls_model("initial-exec")]] constinit thread_local bool this_thread_watches = false;

size_t count_expected(const WorkList& list, const Tool* tool) {
  size_t count = 0;
  for (const Work* work = list.first(); work != nullptr; work = work->next) {
    if (work->end.is_expected_by(tool)) ++count;
  }
  return count;
}

void warn_of_unfinished(size_t count, std::string_view when) {
  if (count == 0) return;
  probe::warn({"tools get no record of ", std::to_string(count),
               count == 1 ? " kernel or copy that was" : " kernels or copies that were",
               " unfinished when ", when});
}

}  // namespace

Watcher& Watcher::get() { return per_process<Watcher>(); }

bool Watcher::is_this_thread() { return this_thread_watches; }

std::shared_ptr<Lane> Watcher::open_lane() {
  const Lock lock(mutex_);
  std::erase_if(lanes_, [](const auto& lane) { return lane->is_closed && lane->open == 0; });
  return lanes_.emplace_back(std::make_shared<Lane>());
}

void Watcher::abandon(Lane& lane) {
  lane.is_closed = true;
  while (Work* work = lane.running.pop()) {
    work->facts.is_abandoned = true;
    done_.push(*work);
  }
}

void Watcher::close_lane(Lane& lane) {
  Lock lock(mutex_);
  lane.running.move_done(done_, SIZE_MAX);
  const size_t unfinished = count_expected(lane.running, nullptr);
  abandon(lane);
  lock.unlock();
  warn_of_unfinished(unfinished, "the program destroyed a queue");
  catch_up();
}

Work* Watcher::take() {
  if (!is_running_ && !start()) return nullptr;
  Lock lock(mutex_);
  Work* work = spare_ != nullptr ? std::exchange(spare_, spare_->next) : new Work;
  if (std::exchange(work->runtime_life, runtime_life_) != runtime_life_) work->signal = 0;
  lock.unlock();

  work->facts = {};
  work->start.close();
  work->end.close();
  if (work->signal == 0 && runtime.signal_create(1, 0, nullptr, hsa::kSignalWithoutInterrupt,
                                                 &work->signal) != hsa::kSuccess) {
    static constinit std::atomic<bool> admitted{false};
    if (!admitted.exchange(true)) admit_gap("GPU work for which the runtime had no signal left");
    put_back(*work);
    return nullptr;
  }
  hsa::Signal& signal = hsa::Signal::at(work->signal);
  signal.value = 1;
  signal.device_ticks = {};
  return work;
}

void Watcher::put_back(Work& work) {
  const Lock lock(mutex_);
  work.next = std::exchange(spare_, &work);
}

void Watcher::submit(Lane& lane, Work& work) {
  const bool is_awaited = work.facts.awaited != 0;
  Lock lock(mutex_);
  work.lane = &lane;
  lane.running.push(work);
  ++lane.open;
  ++open_;
  if (is_awaited) {
    ++awaited_;
    last_news_ns_ = std::max(last_news_ns_, work.facts.submitted_ns);
  }
  if (nap_ns_ <= (is_awaited ? 4 * kShortestNapNs : kUnhurriedNapNs)) return;
  nap_ns_ = 0;
  lock.unlock();
  bell_.ring();
}

void Watcher::catch_up() {
  // A tool's callback may be waiting for a lock that our caller holds.
  constexpr std::chrono::seconds kPatience(2);
  if (is_this_thread()) return;
  Lock lock(mutex_);
  if (open_ == 0) return;
  const uint64_t look = ++looks_asked_;
  bell_.ring();
  for (uint64_t before = passed_on_;
       !caught_up_.wait_for(lock, kPatience, [&] { return looks_done_ >= look; });) {
    if (std::exchange(before, passed_on_) == passed_on_) return;
  }
}

void Watcher::admit_unfinished(std::string_view when, const Tool* tool) {
  Lock lock(mutex_);
  size_t count = count_expected(done_, tool);
  for (const auto& lane : lanes_) count += count_expected(lane->running, tool);
  lock.unlock();
  warn_of_unfinished(count, when);
}

void Watcher::let_go() {
  Lock lock(mutex_);
  for (const auto& lane : lanes_) abandon(*lane);
  const auto destroy_signal_of = [this](const Work& work) {
    if (work.runtime_life == runtime_life_ && work.signal != 0) runtime.signal_destroy(work.signal);
  };
  for (Work* work = done_.first(); work != nullptr; work = work->next) {
    work->facts.is_abandoned = true;
    // A thread of the runtime's makes a copy within the host, and may yet use the signal.
    if (work->facts.sort != Work::Sort::kHostCopy) destroy_signal_of(*work);
  }
  for (const Work* work = spare_; work != nullptr; work = work->next) destroy_signal_of(*work);
  ++runtime_life_;
  lock.unlock();
  catch_up();
}

bool Watcher::start() {
  if (is_running_.exchange(true) || start_thread()) return true;
  is_running_ = false;
  static constinit std::atomic<bool> admitted{false};
  if (!admitted.exchange(true)) admit_gap("GPU work for which no thread could be started");
  return false;
}

// Work can end in any order, but looking at all of a long lane may take only a share of the time.
void Watcher::gather(bool thoroughly) {
  constexpr size_t kQuickReach = 64;
  constexpr uint64_t kRestPerLook = 16;
  const uint64_t began = ring::monotonic_ns();
  thoroughly = thoroughly || began >= next_thorough_look_ns_;
  for (const auto& lane : lanes_) {
    lane->running.move_done(done_, thoroughly ? SIZE_MAX : kQuickReach);
  }
  if (thoroughly) next_thorough_look_ns_ = began + (ring::monotonic_ns() - began) * kRestPerLook;
}

void Watcher::pass_on(Lock& lock, Thread& thread, Work& work) {
  const Work::Facts& facts = work.facts;
  const bool is_unreported = std::exchange(in_report_, &work) != &work && !facts.is_abandoned;
  if (is_unreported) work.read_times(clock_);
  lock.unlock();
  if (is_unreported) work.report(thread);
  facts.id.release(thread);
  if (facts.awaited != 0 && facts.is_abandoned) release_signal(facts.awaited);
  if (facts.awaited != 0 && !facts.is_abandoned) complete_signal(facts.awaited, facts.stamps);
  lock.lock();
  in_report_ = nullptr;
  recycle(work);
}

void Watcher::recycle(Work& work) {
  Lane& lane = *work.lane;
  if (work.facts.position >= lane.reached) lane.reached = work.facts.position + 1;
  --lane.open;
  --open_;
  if (work.facts.awaited != 0) --awaited_;
  ++passed_on_;
  work.next = std::exchange(spare_, &work);
}

// The longer that work has taken, the less it matters to be a little late.
uint64_t Watcher::choose_nap(uint64_t now_ns) const {
  const uint64_t quiet = now_ns - std::min(now_ns, last_news_ns_);
  if (awaited_ != 0) {
    return std::clamp(quiet / 32, kShortestNapNs,
                      std::clamp(quiet / 1024, kAwaitedNapNs, kUnhurriedNapNs));
  }
  return open_ != 0 || quiet < 10 * kUnhurriedNapNs ? kUnhurriedNapNs : kIdleNapNs;
}

// The program's destructors may still wait for work, so another thread takes over.
void Watcher::leave_from_callback() {
  this_thread_watches = false;
  is_running_ = false;
  start();
}

void Watcher::serve(const std::atomic<bool>& is_relieved) {
  pthread_setname_np(pthread_self(), "furrow-devices");
  prctl(PR_SET_TIMERSLACK, 1000);
  this_thread_watches = true;
  Thread& thread = Thread::current();

  Lock lock(mutex_);
  if (in_report_ != nullptr) pass_on(lock, thread, *in_report_);
  while (!is_relieved) {
    const uint64_t look = looks_asked_;
    const uint64_t passed_before = passed_on_;
    gather(look != looks_done_);
    while (Work* work = done_.pop()) pass_on(lock, thread, *work);
    if (std::exchange(looks_done_, look) != look) caught_up_.notify_all();

    const uint64_t now = ring::monotonic_ns();
    if (passed_on_ != passed_before) last_news_ns_ = now;
    const uint64_t nap = nap_ns_ = choose_nap(now);
    lock.unlock();
    if (!bell_.sleep_ns(static_cast<long>(nap)) && nap == kIdleNapNs) {
      exit_if_no_others_are_left();
    }
    lock.lock();
    nap_ns_ = 0;
  }
}

}  // namespace furrow::sdk::device
