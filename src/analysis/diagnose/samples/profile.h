// Sampled time by state and by place in the program, and which function it points to.
#pragma once

#include <map>
#include <string>

#include "analysis/range_name.h"
#include "trace/format/sample.h"

namespace furrow::analysis {

using trace::ThreadState;

constexpr bool is_io(ThreadState state) {
  return state == ThreadState::kFile || state == ThreadState::kPipe ||
         state == ThreadState::kSocket;
}

// What keeps a thread from its work, and has a kind of finding of its own. So those who wait for
// the thread meanwhile do not wait because it has more to do.
constexpr bool is_holdup(ThreadState state) {
  return is_io(state) || state == ThreadState::kReady || state == ThreadState::kLock;
}

// What a thread does by itself, which may be to sleep. Spinning is waiting for others.
constexpr bool is_own(ThreadState state) {
  return !is_holdup(state) && state != ThreadState::kSpinning && state != ThreadState::kPeers;
}

constexpr bool is_any_state(ThreadState /*state*/) { return true; }

struct Tally {
  uint64_t ns = 0;
  uint64_t samples = 0;

  void merge(const Tally& other) { *this = {ns + other.ns, samples + other.samples}; }
};

struct Profile {
  // The state, and the frame of the program's that stands for it, if there is one. See sites.h.
  using Key = std::pair<ThreadState, const RangeName*>;
  using Choice = bool (*)(ThreadState);

  void add(const Key& key, uint64_t ns) { entries[key].merge({ns, 1}); }
  void merge(const Profile& other);

  [[nodiscard]] Profile only(Choice is_chosen) const;
  [[nodiscard]] Profile scaled_to(uint64_t ns) const;
  [[nodiscard]] uint64_t ns(Choice is_chosen = is_any_state) const;
  [[nodiscard]] uint64_t samples() const;

  std::map<Key, Tally> entries;
};

// The function that a profile points to.
struct Culprit {
  explicit operator bool() const { return !function.empty(); }
  // "solve (a.c:42)"
  [[nodiscard]] std::string text() const {
    return source.empty() ? function : function + " (" + source + ")";
  }

  std::string function{};
  std::string source{};  // of the line that has most of its time
  double share = 0;      // of the profile, or of all that it has beyond the usual one
};

// Where its source says that a range begins, if it does.
Culprit function_of(const RangeName& name);

// Where `profile` has most time beyond `usual`. None if chance could account for that much.
Culprit culprit_in(const Profile& profile, const Profile& usual = {});

}  // namespace furrow::analysis
