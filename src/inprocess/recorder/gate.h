// One word per domain that says who listens. Zero is nobody, and then a call costs one load and
// one branch.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "common/model/domains.h"

namespace furrow::recorder::gate {

inline constexpr uint32_t kRecorder = 1 << 0;
inline constexpr uint32_t kTools = 1 << 1;
inline constexpr uint32_t kRoctracer = 1 << 5;
// The rest only keep calls off the quick path, which needs the word to be exactly kRecorder.
inline constexpr uint32_t kUndecided = 1 << 2;  // the session has not been looked for yet
inline constexpr uint32_t kPauses = 1 << 3;     // some thread may be paused
inline constexpr uint32_t kSystemClock = 1 << 4;
inline constexpr uint32_t kSelection = 1 << 7;  // the user chose names or times

inline constexpr uint32_t kToolsUnknown = 1 << 6;  // the source has not looked for any yet
inline constexpr uint32_t kAnyTools = kTools | kToolsUnknown;

struct Word {
  std::atomic<uint32_t> bits{kUndecided | kToolsUnknown};
};

alignas(64) inline constinit std::array<Word, kDomains.size()> words;

inline uint32_t listeners(Domain domain) {
  return words[index_of(domain)].bits.load(std::memory_order_acquire);
}

inline bool is_recorded(Domain domain) { return (listeners(domain) & kRecorder) != 0; }

inline void raise(Domain domain, uint32_t bits) { words[index_of(domain)].bits |= bits; }
inline void lower(Domain domain, uint32_t bits) { words[index_of(domain)].bits &= ~bits; }

}  // namespace furrow::recorder::gate
