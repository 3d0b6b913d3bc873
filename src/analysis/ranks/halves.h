// What one rank knows of a message or a collective, and what comes of putting these together.
#pragma once

#include <cstdint>

#include "analysis/ranks/bins.h"

namespace furrow::analysis {

struct Half {
  enum class Type : uint8_t { kSend, kReceive, kCollective, kJobEnd };

  static constexpr uint64_t kMayWait = 4;  // time in its call is the rank's time, and may be for it
  static constexpr uint64_t kShared = 8;   // its call may have waited for something else too
  static constexpr uint64_t kEndOfSend = 16;  // its call is the one that waits for the request
  static constexpr int kThreadShift = 5;

  [[nodiscard]] Type type() const { return static_cast<Type>(who & 3); }
  [[nodiscard]] size_t thread() const { return who >> kThreadShift; }
  [[nodiscard]] uint64_t end_ns() const { return start_ns + call_ns; }

  uint64_t channel;  // a hash of all that names it, but for the next
  uint64_t sequence;
  uint64_t who;   // its thread, flags and type
  uint64_t site;  // see JobLedger::sites
  uint64_t start_ns;
  uint64_t call_ns;
  uint64_t lead_up_ns;  // since this site's last call ended
  // For a receive, how long before this call the one before it began. For a collective, its ranks.
  uint64_t detail;
};

// That one call waited for one late rank. Of a call's claims, the longest holds.
struct Claim {
  uint64_t call;  // a hash of its thread
  uint64_t start_ns;
  uint64_t waiter;  // this and the next are threads
  uint64_t late;
  uint64_t site;
  uint64_t wait_ns;
  uint64_t lead_up_ns;
  uint64_t awaited;
};

}  // namespace furrow::analysis
