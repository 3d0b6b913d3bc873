#include "analysis/diagnose/training/loop_steps.h"

#include <fmt/core.h>

#include "analysis/diagnose/account/steps.h"
#include "base/units.h"

namespace furrow::analysis {
namespace {

using trace::Task;

std::span<const Sighting> seen_in(std::span<const Sighting> seen, trace::Window time) {
  const auto first = std::ranges::upper_bound(seen, time.from_ns, {}, &Sighting::time_ns);
  return {first, std::ranges::upper_bound(first, seen.end(), time.to_ns, {}, &Sighting::time_ns)};
}

struct TimedStep : ThreadLog::Call {
  StepParts parts{};
  uint64_t compiling_ns = 0;
  uint64_t collecting_ns = 0;  // outside compilations
  bool is_warm_up = false;
};

class StepJudge {
 public:
  StepJudge(const trace::Trace& trace, const Loop& loop, std::span<const Sighting> seen)
      : trace_(trace), loop_(loop), seen_(seen) {
    const trace::Window period = trace.period();
    const trace::Process& process = *loop.thread->process;
    life_ = {period.clamp(process.start_ns),
             period.clamp(std::max(process.start_ns, process.end_ns))};
    for (const ThreadLog::Call& step : loop.steps) {
      steps_.push_back(timed(step, loop.is_marked ? trace::Window(step)
                                                  : trace::Window{life_.clamp(step.from_ns),
                                                                  life_.clamp(step.to_ns)}));
    }
    find_warm_up();
  }

  StepCandidate judge(uint64_t idle_threads, TrainingAccount& account) {
    MarkedSteps marks;
    for (const TimedStep& step : steps_) {
      marks.add(*step.name, step.number, step.from_ns, step.to_ns);
      if (step.is_warm_up) {
        training_.warm_up.add(step.parts);
        std::erase_if(marks.longest,
                      [&](const auto& each) { return each.start_ns == step.from_ns; });
      } else if (step.compiling_ns != 0) {
        training_.recompiling.add(step.parts);
        add_pause(step, step.compiling_ns, Task::kCompilation, recompiling_);
      } else {
        training_.steady.add(step.parts);
        add_pause(step, step.collecting_ns, Task::kGarbageCollection, collecting_);
        add_outside_operators(step, idle_threads, account);
      }
    }
    marks.durations.settle();
    account.recompiling.merge(recompiling_);
    account.collecting.merge(collecting_);
    training_.is_ended_by_name = loop_.is_ended_by_optimizer;
    training_.collecting_ns = collecting_.loss.thread_ns;
    training_.start_up_ns = saturating_sub(steps_.front().from_ns, life_.from_ns);
    training_.wind_down_ns = saturating_sub(life_.to_ns, steps_.back().to_ns);
    training_.between_ns =
        saturating_sub(steps_.back().to_ns, steps_.front().from_ns + marks.durations.total());

    Step result = step_of(marks, loop_.thread);
    result.is_marked = loop_.is_marked;
    result.training = training_;
    split(result.series);
    for (Step::Outlier& outlier : result.outliers) explain(outlier, result.median_ns);
    result.remarks = remarks_on(result, marks.durations, trace_.start_ns);
    add_remarks(result.remarks);
    return {marks.durations.total(), std::move(result)};
  }

 private:
  [[nodiscard]] TimedStep timed(const ThreadLog::Call& call, trace::Window time) const {
    TimedStep step{{time, call.name, call.number}, loop_.parts_of(time)};
    uint64_t known_ns = 0;
    uint64_t compiling_ns = 0;
    uint64_t collecting_ns = 0;
    for (const Sighting& each : seen_in(seen_, time)) {
      // A sample that the sampler came to late has no Python frames.
      if (each.state == ThreadState::kReady || each.site->python == nullptr) continue;
      known_ns += each.weight_ns;
      if (each.site->is_in(Task::kCompilation)) {
        compiling_ns += each.weight_ns;
      } else if (each.site->is_in(Task::kGarbageCollection)) {
        collecting_ns += each.weight_ns;
      }
    }
    // Python's frames are read a moment late, so a few may be of the next step's compilation.
    constexpr uint64_t kShortestCompilationNs = 8'000'000;
    if (compiling_ns < kShortestCompilationNs) compiling_ns = 0;
    const auto share_of_step = [&](uint64_t ns) {
      return rounded(ratio(ns, known_ns) * real(time.length()));
    };
    step.compiling_ns =
        std::max(share_of_step(compiling_ns), overlap_of(loop_.log->compilation, time));
    step.collecting_ns = share_of_step(collecting_ns);
    return step;
  }

  // A compiler makes code for the first shapes that it sees, and then once more for any shape.
  void find_warm_up() {
    constexpr size_t kMostWarmUpSteps = 3;
    if (trace_.period().from_ns > std::max(trace_.start_ns, loop_.thread->process->start_ns))
      return;
    auto lengths = list_of<uint64_t>(steps_, &TimedStep::length);
    std::ranges::sort(lengths);
    const uint64_t slow_ns = lengths[(lengths.size() - 1) * 3 / 4] / 2 * 3;
    size_t count = 0;
    for (size_t at = 0; at < std::min(kMostWarmUpSteps, steps_.size() - 1); ++at) {
      const TimedStep& step = steps_[at];
      if (step.number > kMostWarmUpSteps) break;
      if (step.compiling_ns != 0 || (at == count && step.length() > slow_ns)) count = at + 1;
    }
    for (TimedStep& step : std::span(steps_).first(count)) step.is_warm_up = true;
  }

  void add_pause(const TimedStep& step, uint64_t ns, Task task, Pauses& pauses) const {
    if (ns == 0) return;
    pauses.loss.add(ns, {loop_.thread, step.from_ns, step.to_ns});
    for (const Sighting& each : seen_in(seen_, step)) {
      if (each.site->is_in(task))
        pauses.lines.add({ThreadState::kRunning, each.site->python}, each.weight_ns);
    }
  }

  void add_outside_operators(const TimedStep& step, uint64_t idle_threads,
                             TrainingAccount& account) const {
    if (idle_threads == 0) return;
    const Stretches& outside = loop_[StepPart::kOther];
    account.outside_operators.add(
        idle_threads * saturating_sub(step.parts[StepPart::kOther], step.collecting_ns),
        {loop_.thread, step.from_ns, step.to_ns});
    for (const Sighting& each : seen_in(seen_, step)) {
      if (each.site->is_in(Task::kGarbageCollection)) continue;
      const bool is_ready = each.state == ThreadState::kReady;
      const RangeName* site = each.site->python != nullptr ? each.site->python : each.site->waiter;
      if (const uint64_t ns = overlap_of(outside, {each.start_ns(), each.time_ns}))
        account.outside_profile.add({each.state, is_ready                ? nullptr
                                                 : is_holdup(each.state) ? each.site->waiter
                                                                         : site},
                                    ns);
    }
  }

  // What rounding leaves goes to the last part.
  void split(std::vector<Step::Point>& series) const {
    std::span<const TimedStep> rest = steps_;
    for (Step::Point& point : series) {
      StepGroup group;
      for (const TimedStep& step : rest.first(point.count)) group.add(step.parts);
      rest = rest.subspan(point.count);
      for (const StepPartName& each : kStepParts)
        point.parts[each.part] = group.parts[each.part] / point.count;
      point.parts[StepPart::kOther] += saturating_sub(point.mean_ns, sum_of(point.parts.ns));
    }
  }

  void explain(Step::Outlier& outlier, uint64_t median_ns) const {
    const TimedStep& step = *std::ranges::find(steps_, outlier.start_ns, &TimedStep::from_ns);
    const auto consider = [&](std::string_view cause, uint64_t ns, uint64_t usual_ns) {
      if (!outlier.cause.empty() || ns == 0 ||
          2 * saturating_sub(ns, usual_ns) < saturating_sub(step.length(), median_ns))
        return;
      outlier.cause = cause;
      outlier.cause_ns = ns;
    };
    consider("compilation", step.compiling_ns, 0);
    consider("garbage collection", step.collecting_ns, 0);
    const StepGroup& steady = training_.steady;
    for (const StepPartName& each : kStepParts)
      consider(each.as_cause, step.parts[each.part],
               steady.parts[each.part] / std::max<uint64_t>(steady.count, 1));
  }

  void add_remarks(std::vector<std::string>& remarks) const {
    const auto compiling_in = [](uint64_t ns) {
      return ns == 0 ? "" : fmt::format(" ({} of it compilation)", readable_duration(ns));
    };
    if (const uint64_t count = training_.warm_up.count) {
      remarks.push_back(fmt::format(
          "{} warm-up, and take{} {}{}.",
          count == 1 ? "The first step is" : fmt::format("The first {} steps are", count),
          count == 1 ? "s" : "", readable_duration(training_.warm_up.total_ns()),
          compiling_in(sum_of(std::span(steps_).first(count), &TimedStep::compiling_ns))));
    }
    if (const Loss& loss = recompiling_.loss; loss.count != 0) {
      const Culprit caller = culprit_in(recompiling_.lines);
      remarks.push_back(fmt::format("After the warm-up, code is compiled in {}, for {} in all{}.",
                                    counted(loss.count, "step"), readable_duration(loss.thread_ns),
                                    caller ? ", mostly for the call in " + caller.text() : ""));
    }
    if (const double share = ratio(training_.collecting_ns, training_.steady.total_ns());
        share >= 0.02) {
      remarks.push_back(
          fmt::format("Python's garbage collector takes {}, which is {} of the steady steps.",
                      readable_duration(training_.collecting_ns), readable_share(share)));
    }
    if (training_.between_ns > life_.length() / 100) {
      remarks.push_back(
          fmt::format("{} lies between steps, as an evaluation or the start of an epoch does.",
                      readable_duration(training_.between_ns)));
    }
    // A profiler's marks cover only the steps that it was told to.
    if (loop_.is_marked || trace_.filter.chooses_time()) return;
    const trace::Window start_up{life_.from_ns, steps_.front().from_ns};
    remarks.push_back(fmt::format(
        "Start-up takes {} before the first step{}, and {} follows the last.",
        readable_duration(training_.start_up_ns), compiling_in(timed({}, start_up).compiling_ns),
        readable_duration(training_.wind_down_ns)));
  }

  const trace::Trace& trace_;
  const Loop& loop_;
  std::span<const Sighting> seen_;
  trace::Window life_;
  std::vector<TimedStep> steps_;
  Training training_;
  Pauses recompiling_;
  Pauses collecting_;
};

}  // namespace

StepCandidate judge_steps(const trace::Trace& trace, const Loop& loop,
                          std::span<const Sighting> seen, uint64_t idle_threads,
                          TrainingAccount& account) {
  return StepJudge(trace, loop, seen).judge(idle_threads, account);
}

}  // namespace furrow::analysis
