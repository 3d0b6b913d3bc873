// The part that each sampled thread of a stream plays in the run.
#pragma once

#include <functional>
#include <unordered_map>

#include "analysis/call_tree.h"
#include "analysis/diagnose/account/accounts.h"

namespace furrow::analysis {

struct Actor {
  const trace::Thread* thread = nullptr;
  StateTimes times{};

  bool is_pooled = false;  // events tell how it waits for other threads or ranks
  bool is_worker = false;  // it wants a CPU for a fair part of its life
  bool is_idle = false;    // it only listens, all through a run in which others work
  bool has_slack = false;  // it waits longer for something to do than for files
  bool is_helper = false;  // its process only serves a rank, whose number it has

  [[nodiscard]] bool is_main() const { return thread->tid == thread->process->pid; }
  // Whether the run can be taken to wait when this thread does.
  [[nodiscard]] bool matters() const { return !is_idle && (is_main() || is_pooled || is_worker); }
};

class Cast {
 public:
  // In a job, the processes with no rank only launch the others, and are left out.
  Cast(const trace::Trace& trace, std::span<const trace::Process* const> stream,
       const Accounts& accounts, bool is_job);

  // Gives the samples of the time that is judged, also of threads that the filter leaves out, since
  // those may be what the others wait for.
  void read(const std::function<void(const Actor&, const trace::Sample&)>& take) const;

  struct Member {
    const trace::Process* process;
    std::vector<trace::Window> judged;  // without MPI_Init, MPI_Finalize and a final hang
    uint64_t pool_size = 0;
  };
  std::vector<Member> processes;
  std::unordered_map<const trace::Thread*, Actor> actors;
  trace::Window span{trace::Window::kForever, 0};  // of all that is judged

 private:
  void assign_parts();

  const trace::Trace& trace_;
};

}  // namespace furrow::analysis
