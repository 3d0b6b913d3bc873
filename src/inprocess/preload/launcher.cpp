#include "inprocess/preload/launcher.h"

#include <climits>
#include <cstdlib>
#include <utility>

#include "common/discovery/module.h"
#include "common/model/invitation.h"
#include "common/ring/session.h"
#include "common/support/keep_errno.h"
#include "inprocess/preload/variables.h"
#include "inprocess/support/system.h"

namespace furrow::preload {
namespace {

constexpr auto kLauncherPrograms = std::to_array<std::string_view>(
    {"mpirun", "mpiexec", "orterun", "prte", "prterun", "mpiexec.hydra"});
constexpr auto kDaemonPrograms = std::to_array<std::string_view>(
    {"orted", "prted", "hydra_pmi_proxy", "hydra_bstrap_proxy", "pmi_proxy", "mpispawn"});

// A rank's supervisor needs these, and sets the rest itself.
constexpr std::array kCarriedVariables = {kInvitationVariable, "FURROW_SHM_DIR"};

// As this process was given them, since Hydra changes its own environment into each rank's.
constinit std::array<const char*, kCarriedVariables.size()> carried_entries{};
constinit std::string_view library_path;

struct ExecFunctions {
  decltype(&::execve) execve = ::execve;
  decltype(&::execvp) execvp = ::execvp;
};

// A remote shell, which may be setuid or static, is no part of the recording, and the trace lacks
// nothing without it. So it is not given the session, and is started past Furrow's watch on exec.
constinit ExecFunctions unwatched;

constexpr size_t kLongestWord = 1 << 17;  // Linux's MAX_ARG_STRLEN
constexpr size_t kMostWords = 1 << 20;    // more than Linux allows a program
using Text = FixedText<2 * kLongestWord>;

// A variable with colons between its items, and the item that loads Furrow.
struct Addition {
  std::string_view variable;
  std::string_view item;  // empty if none is needed
};

// A space splits LD_PRELOAD, but not LD_LIBRARY_PATH.
std::array<Addition, 2> additions() {
  if (library_path.find(' ') == std::string_view::npos) return {{{"LD_PRELOAD", library_path}}};
  std::string_view folder = folder_of(library_path);
  folder.remove_suffix(1);
  return {{{"LD_PRELOAD", file_name_of(library_path)}, {"LD_LIBRARY_PATH", folder}}};
}

bool has_item(std::string_view list, std::string_view item) {
  while (!list.empty()) {
    const size_t length = std::min(list.find(':'), list.size());
    if (std::string_view(list.data(), length) == item) return true;
    list.remove_prefix(std::min(length + 1, list.size()));
  }
  return false;
}

// Where in a piece of a shell's command a daemon's path starts, or null.
const char* daemon_in(std::string_view text) {
  if (text.size() > 1 && text.starts_with('"') && text.ends_with('"')) {
    const std::string_view path(text.data() + 1, text.size() - 2);
    return is_launchers_daemon(file_name_of(path)) ? text.data() : nullptr;
  }
  while (!text.empty()) {
    const std::string_view path(text.data(), std::min(text.find_first_of(" ;"), text.size()));
    if (is_launchers_daemon(file_name_of(path))) return path.data();
    text.remove_prefix(std::min(path.size() + 1, text.size()));
  }
  return nullptr;
}

// Whether a daemon's command, from the word with its path on, is written for a shell. If not, it is
// for this node or for a scheduler, and the daemon inherits the environment. Hydra quotes the path
// only for a shell, and Open MPI names the way of launching in the option `ess`.
bool is_for_shell(const char* const* words) {
  const bool is_quoted = **words == '"';
  for (; words[1] != nullptr; ++words) {
    const std::string_view next = words[1];
    if (is_quoted && next == "--control-port") return true;
    if (std::string_view(*words) == "ess") return next == "\"env\"";
  }
  return false;
}

void append_quoted(Text& text, std::string_view word) {
  text << " '";
  for (const char& letter : word) text << (letter == '\'' ? "'\\''" : std::string_view(&letter, 1));
  text << "'";
}

// The user's login shell may be any, so the work is left to /bin/sh. The node's own LD_PRELOAD
// stays, and a node that lacks Furrow runs the daemon as it is.
void append_prefix(Text& text) {
  uint32_t parameters = 0;
  text << R"(/bin/sh -c 'test -r "$0" && export)";
  for (const auto& [variable, item] : additions()) {
    if (item.empty()) continue;
    text << " " << variable << "=\"${" << variable << ":+$" << variable << ":}$" << ++parameters
         << "\"";
  }
  for (const char* entry : carried_entries) {
    if (entry != nullptr) text << " \"$" << ++parameters << "\"";
  }
  text << "; shift " << parameters << R"(; exec "$@"')";

  append_quoted(text, library_path);
  for (const Addition& addition : additions()) {
    if (!addition.item.empty()) append_quoted(text, addition.item);
  }
  for (const char* entry : carried_entries) {
    if (entry != nullptr) append_quoted(text, entry);
  }
  text << " ";
}

// What is executed in the place of what the launcher asked for. It starts as zeros.
class Execution {
 public:
  template <typename Execute>
  int run(char* const* arguments, char* const* environment, Execute execute) {
    copy_list(arguments, arguments_.data());
    const bool is_remote = prefix_remote_daemon();
    const char** end = copy_list(environment, environment_.data());
    if (const char** session = entry_of(ring::kSessionVariable, environment_.data());
        is_remote && session != nullptr) {
      *session = *--end;
      *end = nullptr;
    }
    add_furrow(end);
    return execute(is_remote ? unwatched : ExecFunctions{}, const_cast<char**>(arguments_.data()),
                   const_cast<char**>(environment_.data()));
  }

 private:
  // Returns whether the command starts a daemon through a remote shell.
  bool prefix_remote_daemon() {
    for (const char** word = arguments_.data(); *word != nullptr; ++word) {
      const char* const daemon = daemon_in(*word);
      if (daemon == nullptr) continue;
      if (word == arguments_.data() || !is_for_shell(word)) return false;
      append_prefix(command_ << std::string_view(*word, daemon));
      *word = (command_ << daemon).c_str();
      return true;
    }
    return false;
  }

  // `end` is that of the environment.
  void add_furrow(const char** end) {
    for (size_t at = 0; at < kCarriedVariables.size(); ++at) {
      const bool is_set = entry_of(kCarriedVariables[at], environment_.data()) != nullptr;
      if (!is_set && carried_entries[at] != nullptr) *end++ = carried_entries[at];
    }
    Text* text = lists_.data();
    for (const auto& [variable, item] : additions()) {
      if (item.empty()) continue;
      const char** const entry = entry_of(variable, environment_.data());
      const std::string_view list = entry != nullptr ? *entry + variable.size() + 1 : "";
      if (has_item(list, item)) continue;
      *text << variable << "=" << list << (list.empty() ? "" : ":") << item;
      *(entry != nullptr ? entry : end++) = text++->c_str();
    }
  }

  static const char** copy_list(char* const* from, const char** to) {
    while (from != nullptr && *from != nullptr) *to++ = *from++;
    return to;
  }

  Text command_;
  std::array<Text, 2> lists_;
  std::array<const char*, kMostWords> arguments_;
  std::array<const char*, kMostWords> environment_;
};

// This runs after a fork in a process with threads, so it may not use malloc.
template <typename Execute>
int execute_mended(char* const* arguments, char* const* environment, Execute execute) {
  auto* const execution = static_cast<Execution*>(map_zeros(sizeof(Execution)));
  if (execution == nullptr)
    return execute(ExecFunctions{}, arguments, const_cast<char**>(environment));
  const int result = execution->run(arguments, environment, execute);
  const KeepErrno keep;
  munmap(execution, sizeof(Execution));
  return result;
}

int launchers_execve(const char* path, char* const* arguments, char* const* environment) {
  return execute_mended(arguments, environment,
                        [path](ExecFunctions exec, char* const* words, char** entries) {
                          return exec.execve(path, words, entries);
                        });
}

int launchers_execvp(const char* file, char* const* arguments) {
  return execute_mended(arguments, environ,
                        [file](ExecFunctions exec, char* const* words, char** entries) {
                          char** const own = std::exchange(environ, entries);
                          const int result = exec.execvp(file, words);
                          environ = own;
                          return result;
                        });
}

// By its file, since the names that it is started by are links.
bool is_launcher() {
  std::array<char, PATH_MAX> path;
  const ssize_t length = readlink("/proc/self/exe", path.data(), path.size());
  if (length <= 0) return false;
  const std::string_view program = file_name_of({path.data(), static_cast<size_t>(length)});
  return is_launchers_daemon(program) || std::ranges::count(kLauncherPrograms, program) != 0;
}

void note_what_to_carry() {
  if (secure_getenv(kInvitationVariable) == nullptr || !is_launcher()) return;
  library_path = own_module().path();
  unwatched = {reinterpret_cast<decltype(&execve)>(dlsym(RTLD_NEXT, "execve")),
               reinterpret_cast<decltype(&execvp)>(dlsym(RTLD_NEXT, "execvp"))};
  for (size_t at = 0; at < kCarriedVariables.size(); ++at) {
    if (char** entry = entry_of(kCarriedVariables[at], environ)) carried_entries[at] = *entry;
  }
}

}  // namespace

bool is_launchers_daemon(std::string_view program) {
  return std::ranges::count(kDaemonPrograms, program) != 0;
}

void follow_launcher(const LoadedObjects& loaded) {
  static constinit bool has_looked = false;
  if (!std::exchange(has_looked, true)) note_what_to_carry();
  if (library_path.empty()) return;
  for (const LoadedObject& object : loaded.fresh()) {
    if (object.contains(&has_looked)) continue;
    object.for_each_import([&object](const LoadedObject::Import& import) {
      const std::string_view name = import.name;
      void* const wrapper = name == "execve"   ? reinterpret_cast<void*>(launchers_execve)
                            : name == "execvp" ? reinterpret_cast<void*>(launchers_execvp)
                                               : nullptr;
      // If the system forbids it, a reader names the ranks that were not reached.
      if (wrapper != nullptr) static_cast<void>(object.rebind(import, wrapper));
    });
  }
}

}  // namespace furrow::preload
