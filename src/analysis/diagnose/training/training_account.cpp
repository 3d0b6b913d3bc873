// A step's bounds depend on what all steps are like, and its parts lie on several threads. So each
// process that runs a framework is read a second time, as a whole, into a LoopLog. That is dropped
// once its loop is judged.
#include "analysis/diagnose/training/training_account.h"

#include "analysis/diagnose/stages.h"
#include "analysis/diagnose/training/loop_steps.h"
#include "analysis/diagnose/training/starvation.h"
#include "base/parallel.h"

namespace furrow::analysis {
namespace {

// So that the same time is not also a device's loss. A work's gaps go by the longest of them.
void excuse_gaps(const trace::Process& process, const Stretches& starved, Accounts& accounts) {
  for (auto& [id, device] : accounts.devices) {
    if (id.first != process.index) continue;
    for (auto& [key, work] : device.work) {
      const Interval& worst = work.long_gaps.loss.worst;
      if (2 * overlap_of(starved, {worst.start_ns, worst.end_ns}) > worst.end_ns - worst.start_ns)
        work.long_gaps = {};
    }
  }
}

// A rank's waiting is judged by its job, and a device's by its own account.
uint64_t idle_threads_of(const Loop& loop, const LoopLog& log, const Accounts& accounts) {
  const auto account = accounts.threads.find(loop.thread);
  if (account == accounts.threads.end() || !log.device_work.empty() ||
      !loop[StepPart::kCommunication].empty())
    return 0;
  return saturating_sub(account->second.pool_size(), 1);
}

InTurn judge_process(Plan& plan, const trace::Filter& asked, const trace::Process& process,
                     Accounts& accounts) {
  const std::shared_ptr<Sites> sites = plan.sites.of(process);
  Sightings sightings;
  if (process.twin != nullptr) sightings = sightings_in(plan.trace, *process.twin, *sites);
  LoopLog log = read_loop_log(plan, process, sightings);
  TrainingAccount account;
  account.operators = std::move(log.operators);
  std::optional<StepCandidate> step;
  Stretches starved;
  if (const std::optional<Loop> loop = find_loop(plan.trace, log)) {
    account.loops = {process.index};
    starved = without((*loop)[StepPart::kData], log.device_work);
    account.starvation = starvation_of(plan.trace, *loop, starved, *sites);
    if (!loop->steps.empty()) {
      step = judge_steps(plan.trace, *loop, sightings[loop->thread->tid],
                         idle_threads_of(*loop, log, accounts), account);
      if (!asked.keeps(*loop->thread) || !is_chosen(asked, loop->steps[0].name)) step.reset();
    }
  }
  return [&accounts, &process, account = std::move(account), step = std::move(step),
          starved = std::move(starved)] {
    accounts.training.merge(account);
    if (step && (!accounts.step || step->beats(*accounts.step))) accounts.step = step;
    excuse_gaps(process, starved, accounts);
  };
}

}  // namespace

void TrainingAccount::merge(const TrainingAccount& later) {
  processes.insert(later.processes.begin(), later.processes.end());
  loops.insert(later.loops.begin(), later.loops.end());
  starvation.merge(later.starvation);
  recompiling.merge(later.recompiling);
  collecting.merge(later.collecting);
  outside_operators.merge(later.outside_operators);
  outside_profile.merge(later.outside_profile);
  merge_each(operators, later.operators);
}

void account_for_training(Plan& plan, const trace::Filter& asked, Accounts& accounts) {
  const auto processes = list_of<size_t>(accounts.training.processes, std::identity());
  work_in_order(processes.size(), [&](size_t at) {
    return judge_process(plan, asked, plan.trace.processes[processes[at]], accounts);
  });
}

}  // namespace furrow::analysis
