// Each thread waits in a way of its own, in a function named STATE_WAY, until the program ends.
#include <fcntl.h>
#include <omp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdlib>
#include <latch>
#include <mutex>
#include <shared_mutex>
#include <thread>

namespace {

std::mutex mutex;
std::shared_mutex shared;
omp_lock_t omp_lock;
int pipe_ends[2];
int socket_ends[2];
char byte;

void lock_all(int descriptor) {
  struct flock range = {.l_type = F_WRLCK};
  fcntl(descriptor, F_OFD_SETLKW, &range);
}

void epoll_for(std::initializer_list<int> descriptors) {
  const int epoll = epoll_create1(0);
  epoll_event event{.events = EPOLLIN};
  for (const int descriptor : descriptors) epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &event);
  epoll_wait(epoll, &event, 1, -1);
}

}  // namespace

void lock_mutex() { mutex.lock(); }
void lock_shared() { shared.lock_shared(); }
void lock_flock() { flock(open("locked", O_RDWR), LOCK_EX); }
void lock_range() { lock_all(open("locked", O_RDWR)); }
void lock_omp() { omp_set_lock(&omp_lock); }
void lock_critical() {
#pragma omp critical
  byte = 1;
}
void peers_condition() {
  std::mutex own;
  std::unique_lock lock(own);
  std::condition_variable().wait(lock);
}
void peers_latch() { std::latch(2).wait(); }
void peers_join() { std::thread(pause).join(); }
void pipe_read() { read(pipe_ends[0], &byte, 1); }
void pipe_named() { read(open("fifo", O_RDWR), &byte, 1); }
void pipe_select() {
  fd_set set{};
  FD_SET(pipe_ends[0], &set);
  select(pipe_ends[0] + 1, &set, nullptr, nullptr, nullptr);
}
void socket_read() { read(socket_ends[0], &byte, 1); }
void socket_poll() {
  pollfd both[] = {{pipe_ends[0], POLLIN}, {socket_ends[0], POLLIN}};
  poll(both, 2, -1);
}
void socket_epoll() { epoll_for({pipe_ends[0], socket_ends[0]}); }
void terminal_read() {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  unlockpt(terminal);
  read(open(ptsname(terminal), O_RDWR | O_NOCTTY), &byte, 1);
}
void sleep_plain() { sleep(1000); }
void sleep_poll() { poll(nullptr, 0, -1); }
void sleep_timer() { epoll_for({timerfd_create(CLOCK_MONOTONIC, 0)}); }
void child_wait() { wait(nullptr); }
void spinning_lock() {
  pthread_spinlock_t lock;
  pthread_spin_init(&lock, 0);
  for (;;) pthread_spin_lock(&lock);
}
void running_uncontended() {
  for (std::mutex own;;) std::lock_guard lock(own);
}

int main() {
  pipe(pipe_ends);
  socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends);
  if (fork() == 0) {
    close(pipe_ends[1]);
    return static_cast<int>(read(pipe_ends[0], &byte, 1));
  }
  mkfifo("fifo", 0600);
  const int locked = open("locked", O_RDWR | O_CREAT, 0600);
  flock(locked, LOCK_EX);
  lock_all(locked);
  mutex.lock();
  shared.lock();
  omp_init_lock(&omp_lock);
  omp_set_lock(&omp_lock);
#pragma omp critical
  {
    for (void (*wait)() :
         {lock_mutex,    lock_shared,        lock_flock,  lock_range,  lock_omp,
          lock_critical, peers_condition,    peers_latch, peers_join,  pipe_read,
          pipe_named,    pipe_select,        socket_read, socket_poll, socket_epoll,
          terminal_read, sleep_plain,        sleep_poll,  sleep_timer, child_wait,
          spinning_lock, running_uncontended}) {
      std::thread(wait).detach();
    }
    // By the work that was done, so that each has had its turn on a busy machine too.
    while (clock() < CLOCKS_PER_SEC) usleep(10'000);
    _exit(0);
  }
}
