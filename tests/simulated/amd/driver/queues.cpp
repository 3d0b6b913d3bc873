// Gives each queue a thread for as long as it exists.
#include "queues.h"

#include <pthread.h>
#include <sys/prctl.h>

#include <csignal>
#include <map>
#include <mutex>
#include <thread>

namespace bed {
namespace {

class RunningQueue {
 public:
  explicit RunningQueue(std::unique_ptr<Engine> engine) : engine_(std::move(engine)) {
    // A GPU takes none of the process's signals.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    thread_ = std::jthread([this] { run(); });
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
  ~RunningQueue() { engine_->stop(); }

 private:
  void run() {
    prctl(PR_SET_NAME, "simulated GPU");
    prctl(PR_SET_TIMERSLACK, 1);
    try {
      engine_->run();
    } catch (const Engine::Stopped&) {
      return;  // work in flight is abandoned, and its signals stay as they are
    }
  }

  std::unique_ptr<Engine> engine_;
  std::jthread thread_;
};

struct Queues {
  std::mutex lock;
  std::map<HSA_QUEUEID, RunningQueue> running;
  HSA_QUEUEID last_id = 0;
};

Queues& queues = *new Queues;  // never destroyed: they run while the process exits

}  // namespace
}  // namespace bed

using bed::queues;

HSAKMT_STATUS hsaKmtCreateQueue(HSAuint32, HSA_QUEUE_TYPE type, HSAuint32, HSA_QUEUE_PRIORITY,
                                void* ring, HSAuint64 bytes, HsaEvent*,
                                HsaQueueResource* resource) {
  if (type != HSA_QUEUE_COMPUTE_AQL && type != HSA_QUEUE_SDMA) return HSAKMT_STATUS_NOT_SUPPORTED;
  const auto make = type == HSA_QUEUE_SDMA ? bed::make_copy_queue : bed::make_compute_queue;
  const std::lock_guard hold(queues.lock);
  resource->QueueId = ++queues.last_id;
  queues.running.emplace(queues.last_id, make({static_cast<std::byte*>(ring), bytes}, *resource));
  return HSAKMT_STATUS_SUCCESS;
}

// Priorities change nothing, and a queue that is suspended for an error has halted by itself.
HSAKMT_STATUS hsaKmtUpdateQueue(HSA_QUEUEID id, HSAuint32, HSA_QUEUE_PRIORITY, void*, HSAuint64,
                                HsaEvent*) {
  const std::lock_guard hold(queues.lock);
  return queues.running.contains(id) ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_INVALID_PARAMETER;
}

HSAKMT_STATUS hsaKmtDestroyQueue(HSA_QUEUEID id) {
  const std::lock_guard hold(queues.lock);
  return queues.running.erase(id) ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_INVALID_PARAMETER;
}

HSAKMT_STATUS hsaKmtCloseKFD() {
  const std::lock_guard hold(queues.lock);
  queues.running.clear();
  return HSAKMT_STATUS_SUCCESS;
}
