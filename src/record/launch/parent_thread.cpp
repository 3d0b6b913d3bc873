#include "record/launch/parent_thread.h"

#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace furrow::launch {

pid_t ParentThread::fork(const std::function<void()>& child) {
  std::packaged_task<pid_t()> start([&child] {
    const pid_t pid = ::fork();
    if (pid == 0) child();
    return pid < 0 ? -errno : pid;
  });
  std::future<pid_t> started = start.get_future();
  const auto shared = std::make_shared<decltype(start)>(std::move(start));
  try {
    thread_ = std::thread([shared, may_end = may_end_.get_future()] {
      (*shared)();
      may_end.wait();
    });
  } catch (const std::system_error&) {
    (*shared)();  // a limit that leaves no room for a thread may leave some for the program
  }
  const pid_t pid = started.get();
  if (pid < 0) errno = -pid;
  return pid < 0 ? -1 : pid;
}

void ParentThread::end() {
  if (!thread_.joinable()) return;
  may_end_.set_value();
  thread_.join();
}

}  // namespace furrow::launch
