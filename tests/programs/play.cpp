// Makes the calls that its arguments spell out, as in: push outer repeat 3 { push inner pop } pop

#include <rocprofiler-sdk-roctx/roctx.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

namespace {

thread_local long last_result = 0;
std::atomic<long> signals_seen = 0;

// Every name goes through one buffer, as many real programs do it.
const char* name(const std::string& word) {
  thread_local std::string buffer(1 << 10, '\0');
  static std::atomic<long> serial = 0;
  if (word == "@null") return nullptr;
  if (word == "@huge") return buffer.assign(1 << 20, 'h').c_str();
  return buffer.assign(word == "@new" ? "name " + std::to_string(++serial) : word).c_str();
}

roctx_thread_id_t thread(const std::string& word) {
  if (word == "main") return static_cast<roctx_thread_id_t>(getpid());
  return word == "self" ? static_cast<roctx_thread_id_t>(gettid()) : std::stoull(word);
}

bool call_roctx(const std::string& word, char**& next) {
  constexpr int kUnlikelyError = EDOM;
  const uint64_t agent = 0xa6e47;
  errno = kUnlikelyError;
  if (word == "push") {
    last_result = roctxRangePush(name(*next++));
  } else if (word == "pop") {
    last_result = roctxRangePop();
  } else if (word == "mark") {
    roctxMark(name(*next++));
  } else if (word == "start") {
    last_result = static_cast<long>(roctxRangeStart(name(*next++)));
  } else if (word == "stop") {
    roctxRangeStop(std::stoull(*next++));
  } else if (word == "pause") {
    last_result = roctxProfilerPause(thread(*next++));
  } else if (word == "resume") {
    last_result = roctxProfilerResume(thread(*next++));
  } else if (word == "name-thread") {
    last_result = roctxNameOsThread(name(*next++));
  } else if (word == "name-agent") {
    last_result = roctxNameHsaAgent(name(*next++), reinterpret_cast<const hsa_agent_s*>(&agent));
  } else if (word == "name-device") {
    last_result = roctxNameHipDevice(name(*next++), -1);
  } else if (word == "name-stream") {
    last_result = roctxNameHipStream(name(*next++), nullptr);
  } else if (word == "tid-is-kernels") {
    roctx_thread_id_t id = 0;
    last_result = roctxGetThreadId(&id) == 0 && id == thread("self") ? 1 : 0;
  } else {
    return false;
  }
  if (errno != kUnlikelyError) std::printf("%s changed errno\n", word.c_str());
  return true;
}

void count_signal(int /*signal*/) { ++signals_seen; }

void record_in_handler(int /*signal*/) {
  ++signals_seen;
  roctxRangePushA("handler");
  roctxRangePop();
}

void set_timer(long microseconds) {
  std::signal(SIGALRM, record_in_handler);
  const itimerval timer{{0, microseconds}, {0, microseconds}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

bool call_system(const std::string& word, char**& next) {
  if (word == "print") {
    std::printf("%ld\n", last_result);
    std::fflush(stdout);
  } else if (word == "read") {
    last_result = std::getchar();
  } else if (word == "sleep") {
    std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(*next++)));
  } else if (word == "raise") {
    std::raise(std::stoi(*next++));
  } else if (word == "abort") {
    std::abort();
  } else if (word == "_exit") {
    _exit(std::stoi(*next++));
  } else if (word == "exec") {
    next[-1] = program_invocation_name;
    execv(next[-1], next - 1);
  } else if (word == "catch") {
    std::signal(std::stoi(*next++), count_signal);
  } else if (word == "timer") {
    set_timer(std::stol(*next++));
  } else if (word == "signals") {
    last_result = signals_seen;
  } else if (word == "peak-kib" || word == "naps") {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    last_result = word == "naps" ? usage.ru_nvcsw : usage.ru_maxrss;
  } else if (word == "no-more-files" || word == "more-files") {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = word == "more-files" ? limit.rlim_max : 3;
    setrlimit(RLIMIT_NOFILE, &limit);
  } else {
    return false;
  }
  return true;
}

// Returns the first word of the block at `next`, and moves `next` past its end.
char** take_block(char**& next) {
  char** first = ++next;
  for (int depth = 1; depth > 0; ++next) {
    if (std::strcmp(*next, "{") == 0) ++depth;
    if (std::strcmp(*next, "}") == 0) --depth;
  }
  return first;
}

void play(char** next) {
  while (*next != nullptr && std::strcmp(*next, "}") != 0) {
    const std::string word = *next++;
    if (word == "repeat") {
      const long count = std::stol(*next++);
      char** block = take_block(next);
      for (long done = 0; done < count; ++done) play(block);
    } else if (word == "thread") {
      std::thread(play, take_block(next)).join();
    } else if (word == "fork" || word == "spawn") {
      char** block = take_block(next);
      if (fork() == 0) {
        play(block);
        _exit(0);
      }
      if (word == "fork") wait(nullptr);
    } else if (!call_roctx(word, next) && !call_system(word, next)) {
      std::fprintf(stderr, "play: no such word: %s\n", word.c_str());
      _exit(99);
    }
  }
}

}  // namespace

int main(int /*argc*/, char** argv) { play(argv + 1); }
