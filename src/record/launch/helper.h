#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace furrow::launch {

// How often to look for what no signal or message announces.
inline constexpr int kLookEveryMs = 100;

// One end of a line that carries whole messages between two processes.
class Channel {
 public:
  explicit Channel(File socket) : socket_(std::move(socket)) {}

  [[nodiscard]] int fd() const { return socket_.fd(); }
  [[nodiscard]] bool is_closed() const { return closed_; }

  // Unless `wait`, it is dropped if the other end is far behind.
  void send(std::string_view message, bool wait = true) const;
  // Nothing if the other end is closed or, unless `wait`, if there is no message yet.
  std::optional<std::string> receive(bool wait);

 private:
  File socket_;
  bool closed_ = false;
};

// A child process that does some of Furrow's own work. It blocks all signals, keeps none of the
// user's descriptors, and is invisible to a plain wait(), which leaves that to the traced program.
class Helper {
 public:
  Helper(const char* name, std::initializer_list<int> keep,
         const std::function<void(Channel&)>& body);
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper() { join(); }

  [[nodiscard]] pid_t pid() const { return pid_; }
  Channel& channel() { return channel_; }

  // The next message, or nothing if it has ended. Like `join`, it continues a helper that somebody
  // has stopped, since this process cannot be interrupted meanwhile.
  std::optional<std::string> await_message();
  void continue_if_stopped() const;

  // Closes the channel and waits for the helper. Returns its wait status.
  int join();

 private:
  Channel channel_{File()};
  pid_t pid_ = 0;
  int status_ = 0;
};

// A launcher binds a rank to its cores, which Furrow's own processes should not take from it.
void use_any_core();

// For a helper that outlives a kill of the job, and has descriptors for each of its processes.
void settle_in(bool is_rank);

sigset_t all_signals();
sigset_t signal_set(std::initializer_list<int> signals);
bool is_pending(int signal);

// Closes every descriptor above 2 but these, and points the chosen standard ones at /dev/null.
void drop_descriptors(std::initializer_list<int> standard, std::vector<int> keep);

}  // namespace furrow::launch
