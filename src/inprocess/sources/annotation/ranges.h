// Ranges that nest on one of a thread's stacks, for the sources that no SDK tool listens to.
#pragma once

#include <array>

#include "inprocess/recorder/quick.h"
#include "inprocess/recorder/session.h"
#include "inprocess/sources/annotation/scope.h"

namespace furrow::annotation {

[[gnu::tls_model(
    "initial-exec")]] inline constinit thread_local std::array<int, kStacks> open_ranges{};

// Returns whether the domain is recorded, and readies its gate for the quick path.
bool join(Domain domain);

// Each domain has a scope with no name.
template <Domain kDomain>
inline constexpr Scope kNoScope{"", stack_of(kDomain), index_of(kDomain)};

// The scope's number sets each source's styles apart, and from ROCTx's.
constexpr recorder::Style style_of(const Scope& scope, uint64_t rest = 0) {
  return static_cast<recorder::Style>(rest << 16 | scope.number);
}

inline int open_level(Stack stack) { return open_ranges[index_of(stack)]++; }

[[gnu::always_inline]] inline bool begin_quickly(Domain domain, const char* name,
                                                 recorder::Style style) {
  return recorder::gate::listeners(domain) == recorder::gate::kRecorder &&
         recorder::quick_begin(name, style);
}

// If this fails too, the source must turn to Recorder::begin_and_remember.
[[gnu::always_inline]] inline bool begin_checked(Domain domain, Stack stack, const char* name,
                                                 recorder::Style style, Value payload = {}) {
  const auto recall = [=](const recorder::NameCache& names) { return names.recall(name, style); };
  return recorder::checked_begin(recorder::gate::listeners(domain), stack, recall, payload);
}

int pop_slowly(Domain domain, Stack stack, int level);

// Returns the level that it closes, or -1.
[[gnu::always_inline]] inline int pop(Domain domain, Stack stack) {
  const int level = open_ranges[index_of(stack)] - 1;
  if (level >= 0) [[likely]] {
    open_ranges[index_of(stack)] = level;
    if (recorder::gate::listeners(domain) == recorder::gate::kRecorder &&
        recorder::quick_end(stack)) [[likely]] {
      return level;
    }
  }
  return pop_slowly(domain, stack, level);
}

}  // namespace furrow::annotation
