#pragma once

#include <deque>
#include <span>

#include "analysis/diagnose/diagnosis.h"
#include "support/sampled_activity.h"
#include "support/scratch_trace.h"

namespace furrow::testing {

inline constexpr Operation kCritical = Variants("mutex_acquired")[5];
inline constexpr Operation kSingle = Variants("work")[3];
inline constexpr uint64_t kMicro = 1000;
inline constexpr uint64_t kMilli = 1000 * kMicro;

// Plays an OpenMP program whose threads each have a clock of their own.
class TeamScript {
 public:
  explicit TeamScript(uint32_t threads) : now_(threads, kMilli) {
    for (uint32_t tid = 1; tid <= threads; ++tid)
      writers_.emplace_back(scratch_.builder, trace::Origin{1, 0, 1, tid});
  }

  void work(size_t thread, uint64_t ns) { now_[thread] += ns; }
  // The same, with samples.
  void spend(size_t thread, uint64_t ms, trace::ThreadState state, const std::string& function) {
    sample(thread, ms, state, in(function));
    work(thread, ms * kMilli);
  }
  // Of the time that comes next.
  void sample(size_t thread, uint64_t ms, trace::ThreadState state,
              const std::vector<trace::Place>& frames) {
    add_activity(samples_, static_cast<uint32_t>(thread + 1), now_[thread], ms, state, frames);
    is_sampled_ = true;
  }

  template <typename Body>
  void inside(size_t thread, Operation operation, const std::string& text, Body body) {
    begin(thread, operation, text);
    body();
    writers_[thread].end(stack_of(spec_of(operation).domain), now_[thread]);
  }

  template <typename Body>
  void annotate(const std::string& text, Body body) {
    inside(0, operation("roctxRangePushA"), text, body);
  }

  // Workers start `wake_ns` late, and the team ends `join_ns` after the last is done.
  template <typename Body>
  void parallel(const std::string& site, size_t size, Body body, uint64_t wake_ns = 0,
                uint64_t join_ns = 0) {
    size_ = size;
    begin(0, operation("parallel"), "parallel @ " + site, {++team_, size});
    for (size_t thread = 0; thread < size; ++thread) {
      now_[thread] = now_[0] + (thread == 0 ? 0 : wake_ns);
      begin(thread, operation("implicit_task"), "implicit task @ " + site, {team_, thread, size});
    }
    body();
    barrier(site, join_ns);
    for (size_t thread = 0; thread < size; ++thread) end(thread);
    end(0);
    if (team_ % 3 == 0) writers_[team_ % size].flush();
  }

  void parallel(const std::string& site, const std::vector<uint64_t>& work_ns) {
    parallel(site, work_ns.size(), [&] {
      for (size_t thread = 0; thread < work_ns.size(); ++thread) work(thread, work_ns[thread]);
    });
  }

  void barrier(const std::string& site, uint64_t latency_ns = 0) {
    const uint64_t released = std::ranges::max(std::span(now_).first(size_)) + latency_ns;
    for (size_t thread = 0; thread < size_; ++thread) {
      inside(thread, operation("sync_region"), "barrier @ " + site, [&] {
        inside(thread, operation("sync_region_wait"), "barrier wait @ " + site,
               [&] { now_[thread] = released; });
      });
    }
  }

  void critical(size_t thread, const std::string& site, uint64_t ns) {
    inside(thread, operation("mutex_acquire"), "critical wait @ " + site,
           [&] { now_[thread] = std::max(now_[thread], lock_free_); });
    inside(thread, kCritical, "critical @ " + site, [&] { lock_free_ = now_[thread] += ns; });
  }

  void call(size_t thread, Role role, uint64_t ns) {
    const auto& function = scratch_.builder.operation({Domain::kHip, Shape::kRange, "f", "", role});
    writers_[thread].begin(function, "f", now_[thread]);
    writers_[thread].end(Domain::kHip, now_[thread] += ns);
  }

  void flush() {
    for (trace::Track& writer : writers_) writer.flush();
  }

  // The trace lives until the next call.
  analysis::Diagnosis diagnose(const trace::Filter& filter = {},
                               uint64_t events_per_share = 1 << 20) {
    if (!trace_) {
      flush();
      if (is_sampled_) {
        const uint64_t end_ns = std::ranges::max(now_);
        scratch_.stream.process({1, 0, 1, 1}, {"./app"}, kMilli);
        scratch_.stream.clock({0, 0}, {end_ns, end_ns});
        samples_.write();
        scratch_.builder.flush();
      } else {
        scratch_.tick_in_nanoseconds();
      }
      scratch_.stream.end({}, std::ranges::max(now_), {.clock_ps = 10'000, .collector_ns = 77});
    }
    trace_.emplace(scratch_.folder);
    trace_->filter = filter;
    trace_->events_per_share = events_per_share;
    return analysis::diagnose(*trace_, {});
  }

 private:
  void begin(size_t thread, Operation operation, const std::string& text,
             const trace::Track::Values& args = {}) {
    writers_[thread].begin(operation, with_place(text), now_[thread], args);
  }
  void end(size_t thread) { writers_[thread].end(stack_of(Domain::kOpenMp), now_[thread]); }

  ScratchTrace scratch_;
  MadeUpSamples samples_{scratch_.builder, 1, 1};
  bool is_sampled_ = false;
  std::deque<trace::Track> writers_;
  std::vector<uint64_t> now_;
  std::optional<trace::Trace> trace_;
  uint64_t team_ = 0;
  size_t size_ = 0;
  uint64_t lock_free_ = 0;
};

using Brief = std::tuple<std::string_view, std::string, uint64_t>;

inline std::vector<Brief> briefly(const analysis::Diagnosis& diagnosis) {
  std::vector<Brief> briefs;
  briefs.reserve(diagnosis.findings.size());
  for (const analysis::Finding& finding : diagnosis.findings)
    briefs.emplace_back(finding.kind, finding.where, finding.lost_ns);
  return briefs;
}

}  // namespace furrow::testing
