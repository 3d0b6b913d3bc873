#pragma once

#include <algorithm>

#include "trace/read/samples.h"

namespace furrow::analysis {

// A stretch of time in equal parts, in which threads are compared with each other. A part is longer
// than samples are out of place by.
class Slices {
 public:
  explicit Slices(trace::Window span)
      : span_(span), length_(std::max(kShortestNs, span.length() / kMost + 1)) {}

  [[nodiscard]] size_t count() const { return span_.length() / length_ + 1; }
  [[nodiscard]] uint64_t length_of(size_t slice) const {
    return std::min(length_, span_.length() - slice * length_);
  }

  // Calls `take` with each slice that the window touches, and the time that they share.
  void divide(trace::Window window, const auto& take) const {
    const uint64_t to_ns = span_.clamp(window.to_ns) - span_.from_ns;
    for (uint64_t ns = span_.clamp(window.from_ns) - span_.from_ns; ns < to_ns;) {
      const uint64_t part_ns = std::min(to_ns - ns, length_ - ns % length_);
      take(ns / length_, part_ns);
      ns += part_ns;
    }
  }
  void divide(const trace::Sample& sample, const auto& take) const {
    divide(trace::Window{sample.start_ns(), sample.time_ns}, take);
  }

 private:
  static constexpr uint64_t kShortestNs = 25'000'000;
  static constexpr uint64_t kMost = 4096;

  trace::Window span_;
  uint64_t length_;
};

}  // namespace furrow::analysis
