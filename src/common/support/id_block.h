#pragma once

#include <atomic>
#include <cstdint>

namespace furrow {

// How many ids have been given to threads. Ids start at 1.
using IdCounter = std::atomic<uint64_t>;

// One thread's supply of ids, which it takes from a shared counter by the block, so that busy
// threads do not fight over the counter. The first `kGapless` are taken one at a time.
template <uint64_t kGapless = 0>
class IdBlock {
 public:
  // `counter` is a function that gives the IdCounter. It is called only for a new block.
  template <typename Counter>
  uint64_t next(Counter counter) {
    if (last_ == end_) [[unlikely]] {
      const uint64_t count = end_ + 1 <= kGapless ? 1 : kSize;
      last_ = counter().fetch_add(count, std::memory_order_relaxed);
      end_ = last_ + count;
    }
    return ++last_;
  }

 private:
  static constexpr uint64_t kSize = 1024;

  uint64_t last_ = 0;
  uint64_t end_ = 0;
};

}  // namespace furrow
