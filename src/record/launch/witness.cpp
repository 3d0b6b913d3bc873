#include "record/launch/witness.h"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/process_status.h"
#include "trace/format/format.h"

namespace furrow::launch {
namespace {

struct Note {
  enum class Kind : int {  // NOLINT(performance-enum-size): it is sent, so it has no padding
    kGot,
    kHas,
    kForget,
    kWatch,
    kStopping,
    kRunning
  };

  Kind kind = Kind::kGot;
  int signal = 0;
  pid_t pid = 0;
};

void discard(const sigset_t& signals) {
  const timespec now{};
  while (sigtimedwait(&signals, nullptr, &now) > 0) continue;
}

// The witness's own side.
class Watch {
 public:
  explicit Watch(Channel& channel) : channel_(channel) {}

  void run() {
    while (!channel_.is_closed()) {
      if (!has_message(program_ == 0 ? -1 : kLookEveryMs)) {
        keep_in_step();
      } else if (const auto message = channel_.receive(true)) {
        Note note;
        std::memcpy(&note, message->data(), std::min(sizeof note, message->size()));
        take(note);
      }
    }
    // The supervisor was killed. The program outlives it, and must not stay stopped for its sake.
    if (program_ != 0 && has_stopped_program_) kill(program_, SIGCONT);
  }

 private:
  bool has_message(int patience_ms) {
    pollfd line{channel_.fd(), POLLIN, 0};
    return poll(&line, 1, patience_ms) > 0;
  }

  void take(const Note& note) {
    switch (note.kind) {
      case Note::Kind::kGot: return channel_.send(got(note.signal, note.pid) ? "yes" : "no");
      case Note::Kind::kHas: return channel_.send(is_pending(note.signal) ? "yes" : "no");
      case Note::Kind::kForget: discard(all_signals()); return channel_.send("done");
      case Note::Kind::kWatch: program_ = note.pid; return;
      case Note::Kind::kRunning: are_both_stopped_ = false; return;
      case Note::Kind::kStopping:
        // The supervisor's copies of these are cancelled by its stop, and by the end of it.
        discard(signal_set({SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU}));
        are_both_stopped_ = true;
        return channel_.send("done");
    }
  }

  bool got(int signal, pid_t sender) {
    const timespec now{};
    const sigset_t asked = signal_set({signal});
    siginfo_t info{};
    const bool has_got = sigtimedwait(&asked, &info, &now) > 0;
    if (signal != SIGCONT) return has_got;
    are_both_stopped_ = false;
    // A stop from here may have come after the group's SIGCONT.
    const bool needs_another =
        std::exchange(has_stopped_program_, false) && ProcessStatus(program_).is_stopped();
    return has_got && info.si_pid == sender && !needs_another;
  }

  void keep_in_step() {
    if (!ProcessStatus(supervisor_).is_stopped() || has_message(0)) return;
    const ProcessStatus program(program_);
    if (program.is_stopped() || program.is_held_by_debugger()) {
      are_both_stopped_ = true;
    } else if (are_both_stopped_) {
      kill(supervisor_, SIGCONT);
      are_both_stopped_ = has_stopped_program_ = false;
    } else {
      kill(program_, SIGSTOP);
      are_both_stopped_ = has_stopped_program_ = true;
    }
  }

  Channel& channel_;
  pid_t supervisor_ = getppid();
  pid_t program_ = 0;
  bool are_both_stopped_ = false;
  bool has_stopped_program_ = false;
};

void tell(Helper& helper, const Note& note) { helper.channel().send(trace::bytes_of(note)); }

std::optional<std::string> ask(Helper& helper, const Note& note) {
  tell(helper, note);
  return helper.await_message();
}

}  // namespace

Witness::Witness()
    : helper_("signal-witness", {}, [](Channel& channel) {
        use_any_core();
        Watch(channel).run();
      }) {}

bool Witness::lacks(int signal) { return ask(helper_, {Note::Kind::kHas, signal}) == "no"; }

std::optional<bool> Witness::got(int signal, pid_t sender, bool has_another) {
  const auto answer = ask(helper_, {Note::Kind::kGot, signal, sender});
  if (!answer) return std::nullopt;
  // Two in quick succession may be two here, and have become one while they waited there.
  const auto earlier = merged_.extract(signal);
  if (*answer != "yes") return earlier && earlier.mapped() == sender;
  if (signal < SIGRTMIN && signal != SIGCONT && has_another) merged_[signal] = sender;
  return true;
}

void Witness::forget_signals() { ask(helper_, {Note::Kind::kForget}); }
void Witness::watch(pid_t program) { tell(helper_, {Note::Kind::kWatch, 0, program}); }
void Witness::expect_stop() { ask(helper_, {Note::Kind::kStopping}); }
void Witness::expect_no_stop() { tell(helper_, {Note::Kind::kRunning}); }

}  // namespace furrow::launch
