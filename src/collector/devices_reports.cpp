// The part of Devices for work that is told of only afterwards, by a thread that did not cause it.
#include <algorithm>

#include "collector/devices.h"

namespace furrow::collector {

void Devices::note_cause(const ring::CauseRecord& cause, ThreadRecord& thread, Ticks time) {
  causes_.add(cause, time, thread.writer().origin().tid,
              thread.writer().innermost_annotation().substr(0, kMaxTagBytes));
}

void Devices::report(const ring::KernelReportRecord& kernel, const Name* name, Ticks time) {
  add_report({&kKernelSort, kernel.work.launch, kernel.run, args_of(kernel.work), time}, name);
}

void Devices::report(const ring::CopyReportRecord& copy, const Name* name, Ticks time) {
  add_report({&kCopySort, copy.work.launch, copy.run, args_of(copy.work), time}, name);
}

void Devices::add_report(const Report& report, const Name* name) {
  const Causes::Cause* cause = causes_.answer(report.launch.correlation);
  if (name == nullptr) return;
  if (cause != nullptr) return join(report, name->text(), *cause);
  new_orphans_.emplace_back(report, name->text());
}

void Devices::join(const Report& report, std::string_view text, const Causes::Cause& cause) {
  if (!cause.is_wanted) return;
  Work work{
      label_for(*report.sort, text, cause.annotation ? *cause.annotation : std::string_view()),
      {trace::TrackKind::kQueue, report.launch.device, report.launch.queue},
      report.args};
  work.set_cause(cause.correlation, cause.tid);
  const auto placed = [&](uint64_t ns) {
    return std::max(std::min(destination_.ticks_at(ns), report.time), cause.time);
  };
  if (report.run.end_ns == 0) {
    const Ticks earliest = cause.time != 0 ? cause.time : report.time;
    work.launched = report.run.start_ns != 0 ? placed(report.run.start_ns) : earliest;
    open_[++last_own_ticket_] = std::move(work);
    return;
  }
  work.end = placed(report.run.end_ns);
  work.start = std::min(placed(report.run.start_ns), work.end);
  held_.emplace(work.start, std::move(work));
}

// A cause is in its ring before its work is in any, so one more reading of all rings finds it.
void Devices::adopt_orphans() {
  for (const auto& [report, text] : orphans_) {
    const Causes::Cause* cause = causes_.answer(report.launch.correlation);
    join(report, text,
         cause != nullptr ? *cause : Causes::Cause{.is_wanted = report.run.is_wanted_now != 0});
  }
  orphans_.clear();
  orphans_.swap(new_orphans_);
}

void Devices::release_held(Ticks until) {
  constexpr size_t kMostHeld = 1 << 15;
  while (held_.size() > kMostHeld || (!held_.empty() && held_.begin()->first < until)) {
    write(held_.begin()->second);
    held_.erase(held_.begin());
  }
}

// Reports come in batches, and those of two threads that share a queue are out of order.
void Devices::settle_reports() {
  constexpr uint64_t kHeldNs = 500'000'000;
  adopt_orphans();
  release_held(destination_.ticks_at(destination_.latest_point.ns - kHeldNs));
}

void Devices::finish_reports() {
  adopt_orphans();
  release_held(~Ticks{0});
  if (const uint64_t count = causes_.count_after_last_answer(); count != 0)
    destination_.stream.notice(Notice::kNeverReported, count);
}

}  // namespace furrow::collector
