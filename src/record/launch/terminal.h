#pragma once

#include <sys/types.h>

namespace furrow::launch {

// A shell makes its command the leader of a process group, and gives that group the terminal. A
// program that asks for a group of its own, as `timeout` does, then stays where it is. Under a
// supervisor, which is that leader, it gets a new group, and the terminal has to follow it there.
class Terminal {
 public:
  Terminal();

  // Whether the program could leave the foreground in that way.
  [[nodiscard]] bool needs_watching() const { return is_job_of_its_own_; }

  // Gives the terminal to the program's group, if this one has it. Returns whether it did.
  bool hand_to(pid_t program);
  void take_back_from(pid_t program) const;

 private:
  bool is_job_of_its_own_ = false;  // else other commands of a pipeline may need the terminal
  bool was_handed_ = false;
};

// Whether the program leads a group that, untraced, would be the one that this process leads.
bool has_moved_group(pid_t program);

}  // namespace furrow::launch
