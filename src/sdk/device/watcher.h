// Follows work to its end, on a thread of its own. It polls: a signal that interrupts takes one of
// the few thousand events that the driver gives a process, and the program needs those.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "ring/bell.h"
#include "sdk/device/lane.h"
#include "sdk/own_threads.h"

namespace furrow::sdk::device {

class Watcher final : Daemon {
 public:
  static Watcher& get();
  static bool is_this_thread();

  std::shared_ptr<Lane> open_lane();
  // Its device will do no more: reports what is done, and gives up the rest.
  void close_lane(Lane& lane);

  // Blank work with a signal, to be submitted or put back. Null if it could not be followed.
  Work* take();
  void submit(Lane& lane, Work& work);
  void put_back(Work& work);

  void hurry() { bell_.ring(); }
  // Returns when all the work that is done has been reported, or a tool has long kept it from that.
  void catch_up();
  // Warns of the work that this tool, or any, is still to hear of.
  void admit_unfinished(std::string_view when, const Tool* tool = nullptr);
  // The runtime is shutting down.
  void let_go();

 private:
  using Lock = std::unique_lock<std::mutex>;

  static constexpr uint64_t kIdleNapNs = kLookEveryMs * 1'000'000;

  bool start();
  void serve(const std::atomic<bool>& is_relieved) override;
  void leave_from_callback() override;
  void gather(bool thoroughly);
  void pass_on(Lock& lock, Thread& thread, Work& work);
  void recycle(Work& work);
  [[nodiscard]] uint64_t choose_nap(uint64_t now_ns) const;
  void abandon(Lane& lane);

  std::mutex mutex_;
  std::vector<std::shared_ptr<Lane>> lanes_;
  WorkList done_;
  Work* in_report_ = nullptr;
  Work* spare_ = nullptr;
  size_t open_ = 0;
  size_t awaited_ = 0;  // open, and with a signal of the program's
  uint64_t runtime_life_ = 1;
  HostClock clock_;

  std::atomic<bool> is_running_{false};
  ring::Bell bell_;
  uint64_t nap_ns_ = 0;
  uint64_t last_news_ns_ = 0;
  uint64_t next_thorough_look_ns_ = 0;

  std::condition_variable caught_up_;
  uint64_t looks_asked_ = 0;
  uint64_t looks_done_ = 0;
  uint64_t passed_on_ = 0;
};

}  // namespace furrow::sdk::device
