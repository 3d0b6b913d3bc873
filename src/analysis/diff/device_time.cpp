#include "analysis/diff/device_time.h"

#include <algorithm>

#include "analysis/device_work.h"
#include "analysis/diff/profile.h"
#include "analysis/reading.h"

namespace furrow::analysis::diff {

// The least and the greatest of some numbers.
struct DeviceTimeReader::Bounds {
  static Bounds all() { return {0, ~uint64_t{0}}; }

  void widen(const Bounds& more) {
    *this = {std::min(least, more.least), std::max(most, more.most)};
  }
  [[nodiscard]] bool empty() const { return least > most; }
  [[nodiscard]] bool holds(const Bounds& other) const {
    return other.empty() || (least <= other.least && other.most <= most);
  }
  [[nodiscard]] uint64_t length() const { return empty() ? 0 : most - least; }

  uint64_t least = ~uint64_t{0};
  uint64_t most = 0;
};

// What a reading finds in a process.
struct DeviceTimeReader::Found {
  void merge(const Found& later) {
    if (!later.steps.empty()) step_name = later.step_name;
    steps.insert(steps.end(), later.steps.begin(), later.steps.end());
    for (const auto& [key, sums] : later.work) {
      work[key].all.add(sums.all);
      work[key].of_steps.add(sums.of_steps);
    }
    for (const auto part : {&Found::calls_ns, &Found::correlations, &Found::work_ns})
      (this->*part).widen(later.*part);
    last_operator_ns = std::max(last_operator_ns, later.last_operator_ns);
  }

  void keep_whole_steps(trace::Window read);

  std::string step_name;
  std::vector<trace::Window> steps;
  std::map<DeviceTime::Key, DeviceTime::Sums> work;
  Bounds calls_ns;                // the starts of the calls that may have launched work
  Bounds correlations;            // of those in the steps
  Bounds work_ns;                 // of the steps' work
  uint64_t last_operator_ns = 0;  // or launch
};

// A profiler that is stopped just after a step has begun marks that one too.
void DeviceTimeReader::Found::keep_whole_steps(trace::Window read) {
  constexpr uint64_t kLeastPart = 10;
  std::erase_if(
      steps, [&](trace::Window step) { return read.from_ns != 0 && step.from_ns <= read.from_ns; });
  std::ranges::sort(steps, {}, &trace::Window::from_ns);
  if (steps.size() < 2) return;
  const bool is_empty = last_operator_ns != 0 && last_operator_ns < steps.back().from_ns;
  if (is_empty || steps.back().length() < steps.end()[-2].length() / kLeastPart) steps.pop_back();
}

struct DeviceTimeReader::OfProcess {
  // What counts as in the steps. Correlations rise with the time of the call.
  Bounds steps_ns = Bounds::all();
  Bounds correlations = Bounds::all();
  Found found;
};

class DeviceTimeReader::Consumer : public trace::NullConsumer {
 public:
  Consumer(size_t of_process, const OfProcess& known)
      : process(of_process), steps_ns_(known.steps_ns), correlations_(known.correlations) {}

  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* /*parent*/) {
    range.memo = sums_for(*range.label);
  }

  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    add(static_cast<DeviceTime::Sums*>(range.memo), range, ending);
  }

  void span(const trace::Thread& /*thread*/, const trace::Event& event, trace::Ending ending) {
    add(sums_for(*event.label), event, ending);
  }

  size_t process;
  Found found;

 private:
  DeviceTime::Sums* sums_for(const trace::Label& label) {
    if (!is_device_work(label.role())) return nullptr;
    return &memo_of(label, [&]() -> DeviceTime::Sums& {
      const std::string_view outer = label.tag(kOuterOperatorTag);
      const std::string_view called = outer.empty() ? label.tag(kOperatorTag) : outer;
      return found.work[{std::string(called), kind_of_work(label)}];
    });
  }

  void add(DeviceTime::Sums* sums, const trace::Event& event, trace::Ending ending) {
    const Bounds correlation = {event.correlation(), event.correlation()};
    if (sums != nullptr) {
      const Work work{1, ending.ns - event.start_ns};
      sums->all.add(work);
      const bool has_launch = event.arg("thread") != 0;
      if (!has_launch || !correlations_.holds(correlation)) return;
      sums->of_steps.add(work);
      return found.work_ns.widen({event.start_ns, ending.ns});
    }
    const Role role = event.label->role();
    if (role == Role::kAnnotation && event.label->detail() == Detail::kStep && !ending.unfinished) {
      found.step_name = event.label->name;
      found.steps.push_back({event.start_ns, ending.ns});
    }
    if (is_any_of(role, Role::kOperator, Role::kLaunch))
      found.last_operator_ns = std::max(found.last_operator_ns, event.start_ns);
    if (correlation.most == 0 || role == Role::kDeviceWait) return;
    const Bounds start = {event.start_ns, event.start_ns};
    found.calls_ns.widen(start);
    if (steps_ns_.holds(start)) found.correlations.widen(correlation);
  }

  Bounds steps_ns_;
  Bounds correlations_;
};

DeviceTimeReader::DeviceTimeReader(trace::Trace& trace)
    : trace_(trace), processes_(trace.processes.size()) {}

DeviceTimeReader::~DeviceTimeReader() = default;

trace::Pass DeviceTimeReader::pass() {
  for (OfProcess& process : processes_) process.found = {};
  trace::Pass pass = trace::make_pass<Consumer>(
      [this](const trace::Share& share) {
        return Consumer(share.process->index, processes_[share.process->index]);
      },
      [this](Consumer& part) { processes_[part.process].found.merge(part.found); }, [] {});
  if (!trace_.has(Notice::kImported)) pass.wants = is_device_queue;
  return pass;
}

std::vector<trace::Pass> DeviceTimeReader::passes() {
  if (!trace_.has(Notice::kImported) && std::ranges::none_of(trace_.threads, is_device_queue))
    return {};
  return {pass()};
}

void DeviceTimeReader::finish(Run& run) {
  const trace::Window read = trace_.filter.window;
  const auto settle_steps = [&] {
    for (OfProcess& process : processes_) {
      // Where the end is cut off, so is the work of steps that the host has finished.
      if (read.to_ns < trace_.end_ns) process.found.steps.clear();
      process.found.keep_whole_steps(read);
    }
  };
  settle_steps();
  bool has_other_work = false;
  for (OfProcess& process : processes_) {
    const std::vector<trace::Window>& steps = process.found.steps;
    if (steps.empty()) continue;
    process.steps_ns = {steps.front().from_ns, steps.back().to_ns};
    has_other_work |=
        read.from_ns > trace_.start_ns || !process.steps_ns.holds(process.found.calls_ns);
  }
  if (has_other_work) {
    trace::run_passes(trace_, {pass()});
    for (OfProcess& process : processes_) process.correlations = process.found.correlations;
    trace::run_passes(trace_, {pass()});
    settle_steps();
  }

  for (const OfProcess& process : processes_) {
    const Found& found = process.found;
    for (const auto& [key, sums] : found.work) {
      run.device.work[key].all.add(sums.all);
      if (!found.steps.empty()) run.device.work[key].of_steps.add(sums.of_steps);
    }
    if (found.steps.empty()) continue;
    const uint64_t host_ns = sum_of(found.steps, &trace::Window::length);
    const uint64_t between_ns = saturating_sub(process.steps_ns.length(), host_ns);
    const uint64_t device_ns = saturating_sub(found.work_ns.length(), between_ns);
    const double mean_ns = ratio(std::max(host_ns, device_ns), found.steps.size());
    run.steps.count += found.steps.size();
    if (mean_ns < run.steps.mean_ns) continue;
    run.steps = {found.step_name, run.steps.count,
                 list_of<double>(found.steps, &trace::Window::length), mean_ns};
  }
  const auto first = std::ranges::find_if(trace_.threads, [&](const trace::Thread& thread) {
    return is_device_queue(thread) && trace_.filter.keeps(thread);
  });
  if (first != trace_.threads.end()) run.device.device = first->device_name();
}

}  // namespace furrow::analysis::diff
