#pragma once

#include <map>
#include <string>
#include <vector>

#include "trace/write/builder.h"

namespace furrow::testing {

// The samples of one process, for a trace whose ticks are nanoseconds. `number` counts from 1.
class MadeUpSamples {
 public:
  MadeUpSamples(trace::Builder& builder, uint32_t number, uint32_t pid, Rank rank = {})
      : builder_(builder), origin_{.process = number, .pid = pid}, rank_(rank) {}

  // `frames` are outermost first.
  void add(uint32_t tid, uint64_t start_ns, uint64_t end_ns, trace::ThreadState state,
           const std::vector<trace::Place>& frames) {
    trace::CallStackId stack{};
    for (const trace::Place& frame : frames) stack = builder_.stack(stack, builder_.frame(frame));
    cpus.try_emplace(tid, "0-7");
    samples_.push_back({number_of(tid), end_ns, end_ns - start_ns, state, stack});
    since_ = std::min(since_, start_ns);
  }

  // Once, before the builder's `finish`.
  void write() {
    builder_.stream.sampled_process(origin_, command, since_, sampling, rank_);
    for (const auto& [tid, allowed] : cpus) {
      builder_.stream.sampled_thread({origin_.process, number_of(tid), origin_.pid, tid}, "app",
                                     allowed);
    }
    builder_.stream.samples(origin_, samples_, since_);
  }

  std::vector<std::string> command{"./app"};
  trace::Sampling sampling{trace::SamplingWay::kPerfEvents, 1'000'000};
  std::map<uint32_t, std::string> cpus;  // by tid

 private:
  [[nodiscard]] uint32_t number_of(uint32_t tid) const { return origin_.process << 16 | tid; }

  trace::Builder& builder_;
  trace::Origin origin_;
  Rank rank_;
  uint64_t since_ = ~uint64_t{0};
  std::vector<trace::StoredSample> samples_;
};

}  // namespace furrow::testing
