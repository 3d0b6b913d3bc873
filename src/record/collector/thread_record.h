#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/ring/layout.h"
#include "trace/write/track.h"

namespace furrow::collector {

// When a process's recent teams ended. A runtime may tell a thread that its share of a team's work
// is over long after it was. With this, the collector can end such a share if the process dies
// first.
class Teams {
 public:
  // For one that is still open when the collector stops reading its ring.
  void began(uint64_t id) { running_.push_back(id); }

  void ended(uint64_t id, Ticks time) {
    std::erase(running_, id);
    began_and_ended(id, time);
  }

  void began_and_ended(uint64_t id, Ticks time) {
    if (ended_.empty()) ended_.resize(kRemembered);
    ended_[ends_++ % kRemembered] = {id, time};
  }

  // Nothing if it still runs, and 0 if it ended too long ago to say when.
  [[nodiscard]] std::optional<Ticks> end_of(uint64_t id) const {
    if (id == 0 || std::ranges::count(running_, id) != 0) return std::nullopt;
    const auto found = std::ranges::find(ended_, id, &End::first);
    return found != ended_.end() ? found->second : 0;
  }

  void serialize(auto& archive) { archive(running_, ended_, ends_); }

 private:
  static constexpr size_t kRemembered = 1024;
  using End = std::pair<uint64_t, Ticks>;

  std::vector<uint64_t> running_;
  std::vector<End> ended_;
  uint64_t ends_ = 0;
};

// One thread of the traced program, as the collector follows it. Passes on only ends that have a
// recorded begin.
class ThreadRecord {
 public:
  using Name = trace::Track::Name;
  using Words = trace::Track::Words;

  ThreadRecord(trace::Builder& builder, const trace::Origin& origin, Teams& teams)
      : track_(builder, origin), teams_(teams) {
    track_.set_name("");
  }

  void begin(Name& name, Ticks time, Words args);
  void end(Stack stack, Ticks time, uint64_t result = 0);
  // For a range that was given straight to the track.
  void note_begin(const Name& name, Words args);

  // The stack's next `count` ends, after those of any ranges still to begin, are to be ignored.
  void skip_ends(Stack stack, uint64_t count);

  void set_name(ring::NameSource source, std::string name);

  // A runtime's thread that only reports on devices is left out of the trace.
  void note_device_record() { has_device_records_ = true; }

  // Once all rings of a process that is gone have been read.
  void end_finished_teamwork();

  trace::Track& track() { return track_; }
  void flush() {
    if (!has_device_records_ || track_.has_events()) track_.flush();
  }

  void serialize(auto& archive) { archive(track_, stacks_, name_source_, has_device_records_); }

 private:
  // A level of a stack that is watched for its end: a team or a member of one, with the team's id,
  // or else (kOther) a count of ranges that were not recorded.
  struct Watch {
    void serialize(auto& archive) { archive(depth, role, team_or_count); }

    uint64_t depth;
    Role role;
    uint64_t team_or_count;
  };

  struct StackState {
    void serialize(auto& archive) { archive(depth, watches); }

    uint64_t depth = 0;  // of recorded ranges
    std::vector<Watch> watches;
  };

  StackState& state_of(Stack stack) {
    if (index_of(stack) >= stacks_.size()) stacks_.resize(index_of(stack) + 1);
    return stacks_[index_of(stack)];
  }

  trace::Track track_;
  Teams& teams_;
  std::vector<StackState> stacks_;
  ring::NameSource name_source_ = ring::NameSource::kSystem;
  bool has_device_records_ = false;
};

}  // namespace furrow::collector
