#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace furrow::analysis::diff {

// All calls of one range: exact sums, and a fair sample of bounded size. Neither depends
// on the order in which calls come, or on how they are shared out and merged.
class Calls {
 public:
  static constexpr size_t kSampleSize = 256;

  struct Call {
    uint64_t start_ns;
    float self_ns;
    float total_ns;
  };

  struct Sums {
    uint64_t ns = 0;
    double squares = 0;

    void add(uint64_t time) {
      ns += time;
      squares += static_cast<double>(time) * static_cast<double>(time);
    }
  };

  void add(size_t thread, uint64_t start_ns, uint64_t self_ns, uint64_t total_ns) {
    ++count_;
    threads_ |= uint64_t{1} << thread % 64;
    self_.add(self_ns);
    total_.add(total_ns);
    if (hash_of(start_ns) <= highest_hash_) {
      keep({start_ns, static_cast<float>(self_ns), static_cast<float>(total_ns)});
    }
  }

  void merge(const Calls& other);
  // For time that was added twice, since one call lay inside another.
  void take_from_total(uint64_t ns) { total_.ns -= std::min(ns, total_.ns); }
  // Call after the last `add` or `merge`, and before `sample`.
  void settle();

  [[nodiscard]] uint64_t count() const { return count_; }
  [[nodiscard]] const Sums& self() const { return self_; }
  [[nodiscard]] const Sums& total() const { return total_; }
  [[nodiscard]] std::span<const Call> sample() const;  // in order of time
  [[nodiscard]] double threads() const;                // that made the calls; infinite from 64 on

 private:
  static constexpr float kNoCall = -1;

  // The sample is the calls whose starts have the lowest hashes. Taking every nth call instead
  // could always hit the same phase of a program that repeats itself.
  static uint64_t hash_of(uint64_t start_ns) {
    const uint64_t mixed = start_ns * 0x9e3779b97f4a7c15;
    return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
  }

  void keep(const Call& call);
  void thin_out();

  uint64_t count_ = 0;
  uint64_t threads_ = 0;
  Sums self_;
  Sums total_;
  uint64_t highest_hash_ = ~uint64_t{0};
  // The sample. One call needs nothing from the heap, which keeps a million names small.
  Call only_{0, 0, kNoCall};
  std::unique_ptr<std::vector<Call>> several_;
};

}  // namespace furrow::analysis::diff
