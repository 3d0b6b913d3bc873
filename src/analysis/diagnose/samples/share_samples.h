// The samples of a share's threads, for the analyzers to look up by the times of events.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/diagnose/samples/sites.h"
#include "trace/read/share.h"

namespace furrow::analysis {

// The sampler sees how long a thread was kept off its CPU between two looks at it, but not when.
inline constexpr uint64_t kBetweenLooksNs = 10'000'000;
// The least for which another process takes a CPU.
inline constexpr uint64_t kTimeSliceNs = 500'000;

// The samples of one thread as instants. One off the CPU becomes several, spread over its time.
class Instants {
 public:
  struct Instant {
    uint64_t at_ns;
    uint64_t ns;  // that it stands for
    Profile::Key key;
    const RangeName* worker;  // see Site

    // For an analyzer that must count each only once.
    const RangeName* claimed_by = nullptr;
    uint64_t claimed_ns = 0;
  };

  void add(const trace::Sample& sample, const Profile::Key& key, const RangeName* worker,
           uint64_t thinning);

  // Whether there is any in the window. It takes next to no time if windows end in order.
  bool has_any_in(trace::Window window) {
    if (next_ns_ < window.to_ns) [[unlikely]] {
      pass(window.to_ns);
    }
    return passed_ns_ > window.from_ns;
  }
  std::span<Instant> in(trace::Window window);
  Profile profile_of(trace::Window window);

 private:
  void pass(uint64_t ns);

  std::vector<Instant> instants_;
  uint64_t seen_ = 0;
  size_t next_ = 0;
  uint64_t next_ns_ = 0;
  uint64_t passed_ns_ = 0;  // just after the last instant before `next_`
};

// It reads nothing until a thread is asked for.
class ShareSamples {
 public:
  ShareSamples(const trace::Trace& trace, RecentSites& sites, const trace::Share& share)
      : trace_(trace), sites_(sites), share_(share) {}

  // Empty for a thread that was not sampled.
  Instants& of(uint32_t tid);

 private:
  void read(const trace::Process& sampled);

  const trace::Trace& trace_;
  RecentSites& sites_;
  const trace::Share& share_;
  std::optional<std::unordered_map<uint32_t, Instants>> threads_;
};

}  // namespace furrow::analysis
