// The records that matching.h works on. Each has the size of a Record, with its key first.
#pragma once

#include <cstdint>

#include "analysis/diagnose/ranks/bins.h"

namespace furrow::analysis {

// One rank's side of a message or a collective, and the call that it is in.
struct Endpoint {
  enum class Type : uint8_t { kSend, kReceive, kCollective, kJobEnd };

  static constexpr uint64_t kMayWait = 4;     // its call is on the main thread, and can block on it
  static constexpr uint64_t kShared = 8;      // its call may have waited for something else too
  static constexpr uint64_t kEndOfSend = 16;  // its call completes a non-blocking send
  static constexpr uint64_t kOfGroup = 32;    // it is not MPI's
  static constexpr uint64_t kOnDevice = 64;  // its call is a kernel, and its thread stands for that
  static constexpr int kThreadShift = 7;

  [[nodiscard]] Type type() const { return static_cast<Type>(who & 3); }
  [[nodiscard]] size_t thread() const { return who >> kThreadShift; }
  [[nodiscard]] uint64_t end_ns() const { return start_ns + call_ns; }

  uint64_t channel;  // a hash of its job, communicator, and a message's ranks and tag
  uint64_t sequence;
  uint64_t who;   // its thread, flags and type
  uint64_t site;  // see JobAccount::sites
  uint64_t start_ns;
  uint64_t call_ns;
  uint64_t since_last_call_ns;  // at this site, from its end
  // For a receive, how long before this call the one before it began. For a collective, its ranks,
  // or 0 if that is not known.
  uint64_t detail;
};

// A call's wait for one late rank. A call that completes several things counts only its longest.
struct WaitCandidate {
  uint64_t call;  // a hash of its thread
  uint64_t start_ns;
  uint64_t waiter;  // this and the next are threads
  uint64_t late;
  uint64_t site;
  uint64_t wait_ns;
  uint64_t since_last_call_ns;
  uint64_t awaited;
};

}  // namespace furrow::analysis
