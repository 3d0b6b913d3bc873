// Takes libc's ways to start a program, to name in the trace those that Furrow cannot follow. Each
// call goes on unchanged, but for child_environment.h. libc's own calls among these functions pass
// no wrapper, so all are here.
#include <alloca.h>
#include <dlfcn.h>
#include <paths.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "common/support/keep_errno.h"
#include "inprocess/preload/child_environment.h"
#include "inprocess/preload/obstacle.h"
#include "inprocess/recorder/session.h"
#include "inprocess/support/loaded_object.h"

namespace furrow::preload {
namespace {

#if __GLIBC_PREREQ(2, 34)
#define FURROW_NEW_STARTERS(X) X(execveat)
#else
#define FURROW_NEW_STARTERS(X)
#endif
// clang-format off
#define FURROW_STARTERS(X)                                                  \
  X(execve) X(execv) X(execvp) X(execvpe) X(fexecve) FURROW_NEW_STARTERS(X) \
  X(posix_spawn) X(posix_spawnp) X(system) X(popen)
// clang-format on

struct Starters {
#define FURROW_STARTER(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  FURROW_STARTERS(FURROW_STARTER)
#undef FURROW_STARTER
};

constinit Starters starters{};
constinit std::atomic<bool> has_starters{false};

// At load, since dlsym is not safe after vfork or in a signal handler.
[[gnu::constructor]] void find_starters() {
  const KeepErrno keep;
#define FURROW_STARTER(name) \
  starters.name = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name));
  FURROW_STARTERS(FURROW_STARTER)
#undef FURROW_STARTER
  has_starters.store(true, std::memory_order_release);
}

const Starters& next() {
  if (!has_starters.load(std::memory_order_acquire))
    find_starters();  // from an earlier constructor
  return starters;
}

// A program as a call names it.
struct Program {
  const char* path;
  bool is_searched = false;  // in PATH, unless it has a slash
  int folder = AT_FDCWD;  // what a relative path starts from; with an empty path, the file itself
  int flags = 0;          // of execveat
};

// Untraced, exec fails on these with EFAULT, where to read them would be a crash.
bool has_wild_pointer(const char* path, char* const* environment) {
  std::array<uintptr_t, 8> good_pages{};
  const auto is_wild = [&good_pages](const void* pointer) {
    const uintptr_t page = reinterpret_cast<uintptr_t>(pointer) / ring::kSmallestPage;
    if (page == 0) return true;
    if (std::exchange(good_pages[page % good_pages.size()], page) == page) return false;
    // The kernel reads the set of signals before it refuses the operation.
    constexpr int kNoOperation = -1;
    syscall(SYS_rt_sigprocmask, kNoOperation, page * ring::kSmallestPage, nullptr,
            sizeof(uint64_t));
    return errno == EFAULT;
  };
  for (char* const* entry = environment; entry != nullptr; ++entry) {
    if (is_wild(entry) || (*entry != nullptr && is_wild(*entry))) return true;
    if (*entry == nullptr) break;
  }
  return is_wild(path);
}

// The path by which this process can open it. Null if exec will not find it.
const char* locate(const Program& program, ProgramPath& buffer) {
  if (program.is_searched && std::strchr(program.path, '/') == nullptr)
    return search_path(program.path, buffer) ? buffer.c_str() : nullptr;
  if (program.folder == AT_FDCWD || *program.path == '/') return program.path;
  buffer << "/proc/self/fd/" << static_cast<uint32_t>(program.folder);
  if (*program.path != '\0') buffer << "/" << program.path;
  return buffer.c_str();
}

[[gnu::noinline]] ring::Remark::Count& enter(const char* path, const Obstacle& obstacle,
                                             const ProgramPath& interpreter) {
  // One name for a program, whatever the way to it. A long one is cut, to leave room for the
  // reason.
  std::array<char, 200> name{};
  const BriefFile file(path, O_PATH);
  FixedText<ring::Remark::kTextBytes> text;
  text << "/proc/self/fd/" << static_cast<uint32_t>(file.fd());
  if (syscall(SYS_readlinkat, AT_FDCWD, text.c_str(), name.data(), name.size() - 1) <= 0)
    std::strncpy(name.data(), path, name.size() - 1);

  text.clear();
  text << name.data() << ", ";
  if (obstacle.is_interpreters) {
    text << "whose interpreter " << interpreter.view() << " ";
  } else {
    text << "which ";
  }
  ring::Control& control = recorder::session::control();
  return ring::enter(control.unfollowed, Notice::kNotFollowed, (text << obstacle.reason).view(),
                     control.more_unfollowed);
}

// A trace lacks nothing of glibc's ldconfig, which is static and which Python's ctypes runs, or of
// the 32-bit loader that ldd asks.
bool only_lists_libraries(std::string_view path) {
  return path.ends_with("sbin/ldconfig") || path.ends_with("/ld-linux.so.2") ||
         path.ends_with("/ld-linux-x32.so.2");
}

// One try to start a program. It counts unless it is said to have failed.
class Start {
 public:
  [[gnu::noinline]] Start(const Program& program, char* const* environment) {
    const KeepErrno keep;
    if (has_wild_pointer(program.path, environment)) return;
    ProgramPath buffer;
    const char* path = locate(program, buffer);
    if (path == nullptr) return;
    ProgramPath interpreter;
    const Obstacle obstacle =
        recorder::session::join() ? find_obstacle(path, environment, interpreter) : Obstacle();
    if (obstacle && is_runnable(path) && !only_lists_libraries(path))
      starts_ = &enter(path, obstacle, interpreter);
    const std::string_view refused = obstacle ? refused_library(obstacle, environment) : "";
    environment_ = !obstacle || !refused.empty() ? ChildEnvironment(path, environment, refused)
                                                 : ChildEnvironment(environment);
  }

  [[nodiscard]] const ChildEnvironment& environment() const { return environment_; }

  void has_failed() const {
    if (starts_ != nullptr) --*starts_;
  }

 private:
  ring::Remark::Count* starts_ = nullptr;
  ChildEnvironment environment_;
};

template <typename Function, typename... Args>
int exec(const Program& program, char* const* words, char* const* environment, Function function,
         Args... args) {
  const Start start(program, environment);
  const auto start_with = [&](char* const* entries) {
    if (program.is_searched) return next().execvpe(program.path, words, entries);
    if (program.folder == AT_FDCWD && program.flags == 0)
      return next().execve(program.path, words, entries);
    return static_cast<int>(
        syscall(SYS_execveat, program.folder, program.path, words, entries, program.flags));
  };
  const int result =
      start.environment().is_changed() ? start.environment().use(start_with) : function(args...);
  start.has_failed();
  return result;
}

// Gives `call` the arguments of an execl as an array. `rest` is then past their null.
template <typename Call>
int with_array(const char* first, va_list& rest, Call call) {
  size_t count = 0;
  va_list copy;
  va_copy(copy, rest);
  for (const char* word = first; word != nullptr; word = va_arg(copy, const char*)) ++count;
  va_end(copy);

  auto** words = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
  words[0] = const_cast<char*>(first);
  for (size_t at = 1; at <= count; ++at) words[at] = va_arg(rest, char*);
  return call(words);
}

// Before glibc 2.15, posix_spawn gave a file of no known format to the shell, and it still does for
// code that was linked then. Such code does not name that version.
void* spawn_of_old_code(const void* caller, const char* name) {
#if defined(__x86_64__)
  const std::string_view names = LoadedObject(module_at(caller)).names();
  if (names.find(name) != std::string_view::npos &&
      names.find("GLIBC_2.15") == std::string_view::npos)
    return dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5");
#else
  static_cast<void>(caller);
  static_cast<void>(name);
#endif
  return nullptr;
}

int spawn(const Program& program, const void* caller, pid_t* pid,
          const posix_spawn_file_actions_t* actions, const posix_spawnattr_t* attributes,
          char* const* words, char* const* environment) {
  const Start start(program, environment);
  auto* function = program.is_searched ? next().posix_spawnp : next().posix_spawn;
  const auto start_with = [&](char* const* entries) {
    return function(pid, program.path, actions, attributes, words, entries);
  };
  int error = start.environment().is_changed() ? start.environment().use(start_with)
                                               : start_with(environment);
  if (error == ENOEXEC) {
    function = reinterpret_cast<decltype(function)>(
        spawn_of_old_code(caller, program.is_searched ? "posix_spawnp" : "posix_spawn"));
    if (function != nullptr) error = start_with(environment);
  }
  if (error != 0) start.has_failed();

  // The actions, which are opaque, may have changed the folder that a relative path starts from.
  if (error == 0 && actions != nullptr && pid != nullptr && *program.path != '/' &&
      (!program.is_searched || std::strchr(program.path, '/') != nullptr)) {
    ProgramPath path;
    path << "/proc/" << static_cast<uint32_t>(*pid) << "/cwd/" << program.path;
    const Start there({path.c_str()}, environment);
  }
  return error;
}

}  // namespace
}  // namespace furrow::preload

using furrow::preload::exec;
using furrow::preload::next;
using furrow::preload::Start;
using furrow::preload::with_array;

// libc's headers have their own names for the parameters.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

int execve(const char* path, char* const* words, char* const* environment) noexcept {
  return exec({path}, words, environment, next().execve, path, words, environment);
}

int execv(const char* path, char* const* words) noexcept {
  return exec({path}, words, environ, next().execv, path, words);
}

int execvp(const char* name, char* const* words) noexcept {
  return exec({name, true}, words, environ, next().execvp, name, words);
}

int execvpe(const char* name, char* const* words, char* const* environment) noexcept {
  return exec({name, true}, words, environment, next().execvpe, name, words, environment);
}

int fexecve(int file, char* const* words, char* const* environment) noexcept {
  return exec({"", false, file, AT_EMPTY_PATH}, words, environment, next().fexecve, file, words,
              environment);
}

#if __GLIBC_PREREQ(2, 34)
int execveat(int folder, const char* path, char* const* words, char* const* environment,
             int flags) noexcept {
  return exec({path, false, folder, flags}, words, environment, next().execveat, folder, path,
              words, environment, flags);
}
#endif

int execl(const char* path, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = with_array(first, rest, [&](char** words) {
    return exec({path}, words, environ, next().execv, path, words);
  });
  va_end(rest);
  return result;
}

int execlp(const char* name, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = with_array(first, rest, [&](char** words) {
    return exec({name, true}, words, environ, next().execvp, name, words);
  });
  va_end(rest);
  return result;
}

int execle(const char* path, const char* first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = with_array(first, rest, [&](char** words) {
    char* const* environment = va_arg(rest, char* const*);
    return exec({path}, words, environment, next().execve, path, words, environment);
  });
  va_end(rest);
  return result;
}

int posix_spawn(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* words, char* const* environment) {
  return furrow::preload::spawn({path}, __builtin_return_address(0), pid, actions, attributes,
                                words, environment);
}

int posix_spawnp(pid_t* pid, const char* name, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, char* const* words,
                 char* const* environment) {
  return furrow::preload::spawn({name, true}, __builtin_return_address(0), pid, actions, attributes,
                                words, environment);
}

// Its status does not tell a shell that did not start from a command that failed.
int system(const char* command) {
  if (command == nullptr) return next().system(command);
  const Start start({_PATH_BSHELL}, environ);
  return next().system(command);
}

FILE* popen(const char* command, const char* mode) {
  const Start start({_PATH_BSHELL}, environ);
  FILE* stream = next().popen(command, mode);
  if (stream == nullptr) start.has_failed();
  return stream;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
