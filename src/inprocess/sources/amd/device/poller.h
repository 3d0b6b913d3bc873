// Follows kernels and copies to their end, on a thread of its own.
//
// A device reports the end of work by lowering a completion signal. The launching thread swaps the
// program's signal for one of Furrow's, and appends the work to its queue's Sequence. This thread
// polls those signals. For each that is down it reads the device's times, tells the recorder and
// the consumer, and only then completes the program's signal, so that whatever the program has
// waited for is already reported. It polls because a signal that interrupts takes one of the few
// thousand events that the driver gives a process, and the program needs those.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "common/ring/bell.h"
#include "inprocess/sources/amd/daemon.h"
#include "inprocess/sources/amd/device/work.h"

namespace furrow::amd {

class Poller final : Daemon {
 public:
  static Poller& get();
  static bool is_this_thread();

  std::shared_ptr<Sequence> open_sequence();
  // Its device will do no more: reports what is done, and gives up the rest.
  void close_sequence(Sequence& sequence);

  // Blank work with a signal, to be submitted or put back. Null if it could not be followed.
  Work* take();
  void submit(Sequence& sequence, Work& work);
  void put_back(Work& work);

  void wake() { bell_.ring(); }
  // Returns when all the work that is done has been reported, or a tool has long kept it from that.
  void catch_up();
  // The same, and then warns of the work that the tool of this index, or any, is still to hear of.
  void flush(std::string_view when, std::optional<size_t> tool);
  // The runtime is shutting down.
  void shut_down();

 private:
  using Lock = std::unique_lock<std::mutex>;

  static constexpr uint64_t kIdleSleepNs = kIdleCheckMs * 1'000'000;

  bool start();
  void serve(const std::atomic<bool>& should_stop) override;
  void leave_from_callback() override;
  void gather(bool is_full);
  void pass_on(Lock& lock, Work& work);
  void recycle(Work& work);
  [[nodiscard]] uint64_t choose_sleep(uint64_t now_ns) const;
  void abandon(Sequence& sequence);

  std::mutex mutex_;
  std::vector<std::shared_ptr<Sequence>> sequences_;
  WorkList done_;
  Work* in_report_ = nullptr;
  Work* spare_ = nullptr;
  size_t open_ = 0;
  size_t awaited_ = 0;  // open, and with a signal of the program's
  uint64_t runtime_generation_ = 1;
  HostClock clock_;

  std::atomic<bool> is_running_{false};
  ring::Bell bell_;
  uint64_t sleep_ns_ = 0;
  uint64_t last_activity_ns_ = 0;
  uint64_t next_full_poll_ns_ = 0;

  std::condition_variable caught_up_;
  uint64_t polls_asked_ = 0;
  uint64_t polls_done_ = 0;
  uint64_t passed_on_ = 0;
};

}  // namespace furrow::amd
