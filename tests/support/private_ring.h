#pragma once

#include <memory>

#include "common/ring/consumer.h"
#include "common/ring/producer.h"

namespace furrow::testing {

// Both ends of a ring on one heap block, where the sanitizers see every access.
struct PrivateRing {
  static constexpr uint64_t kWords = ring::words_for(ring::kSmallestRingBytes);

  struct Memory {
    alignas(ring::kHeaderBytes) ring::Header header;
    alignas(ring::kHeaderBytes) std::array<ring::Word, kWords> words;
  };

  std::unique_ptr<Memory> memory = std::make_unique<Memory>();
  ring::Bell collector_bell;
  ring::Producer producer{memory->header, kWords, collector_bell};
  ring::Consumer consumer{memory->header, kWords};
};

}  // namespace furrow::testing
