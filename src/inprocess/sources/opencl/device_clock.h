// Puts a device's times on the host's clock, with no help from the driver: clGetDeviceAndHostTimer
// is optional, and does not say which clock the host's is.
//
// A command is stamped as queued during its enqueue, so each gives a lower bound on how far the
// host's clock leads. The greatest recent bound is the estimate. Work is then never placed before
// its enqueue, and never later than it really ran.
#pragma once

#include <algorithm>
#include <cstdint>

namespace furrow::opencl {

class DeviceClock {
 public:
  struct Stamps {
    uint64_t queued;
    uint64_t start;
    uint64_t end;
  };
  struct Times {
    uint64_t start_ns;
    uint64_t end_ns;
  };

  // `known` is from just before the enqueue to when the command was seen to be complete.
  Times place(const Stamps& stamps, Times known) {
    constexpr int kDriftShift = 12;  // 244 parts in a million
    const uint64_t length =
        std::min(std::max(stamps.end, stamps.start) - stamps.start, known.end_ns - known.start_ns);
    const uint64_t age = std::max(known.start_ns, taken_ns_) - std::min(known.start_ns, taken_ns_);
    const uint64_t own_lead = known.start_ns - stamps.queued;
    const uint64_t latest = known.end_ns - length;

    uint64_t lead = lead_ - (age >> kDriftShift);
    // An estimate that puts the work in the future is from before the device's clock jumped.
    if (taken_ns_ == 0 || !is_before(own_lead, lead) || is_before(latest, stamps.start + lead)) {
      lead = lead_ = own_lead;
      taken_ns_ = known.start_ns;
    }
    uint64_t start = stamps.start + lead;
    // Or work that ran back to back would overlap whenever the estimate falls.
    if (!is_before(stamps.start, last_end_) && is_before(start, last_end_ns_)) start = last_end_ns_;
    if (is_before(start, known.start_ns)) start = known.start_ns;
    if (is_before(latest, start)) start = latest;
    last_end_ = stamps.end;
    last_end_ns_ = start + length;
    return {start, start + length};
  }

 private:
  // All is modulo 2^64, since a device's clock has any origin.
  static bool is_before(uint64_t left, uint64_t right) {
    return static_cast<int64_t>(left - right) < 0;
  }

  uint64_t lead_ = 0;
  uint64_t taken_ns_ = 0;
  uint64_t last_end_ = 0;
  uint64_t last_end_ns_ = 0;
};

}  // namespace furrow::opencl
