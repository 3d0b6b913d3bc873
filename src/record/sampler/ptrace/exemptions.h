// The processes that are never stopped, because they could tell.
#pragma once

#include <sys/types.h>

#include <unordered_map>

namespace furrow::sampler {

// - A process that has only just begun. That is when a child runs a setuid program, which gets no
//   rights if it is traced at that instant, or asks its parent to trace it, which would fail.
// - One with LeakSanitizer, which attaches to its own threads at exit.
// - A 32-bit program, whose calls would not be mended.
class Exemptions {
 public:
  bool covers(pid_t pid, pid_t tid);

 private:
  struct Verdict {
    dev_t device = 0;  // of the program's file
    ino_t inode = 0;
    bool is_exempt = false;
    bool is_searched = false;  // for a sanitizer
  };

  std::unordered_map<pid_t, Verdict> verdicts_;
};

}  // namespace furrow::sampler
