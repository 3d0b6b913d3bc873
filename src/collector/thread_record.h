#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/teams.h"
#include "ring/layout.h"
#include "trace/thread_writer.h"

namespace furrow::collector {

// One thread of the traced program, as the collector follows it. Passes on only ends that have a
// recorded begin.
class ThreadRecord {
 public:
  using Name = trace::ThreadWriter::Name;
  using Words = trace::ThreadWriter::Words;

  ThreadRecord(trace::StreamWriter& stream, const trace::Origin& origin, Teams& teams)
      : stream_(stream), writer_(stream, origin), teams_(teams) {}

  void begin(Name& name, Ticks time, Words args);
  void end(Stack stack, Ticks time, uint64_t result = 0);
  // For a range that was given straight to the writer.
  void note_begin(const Name& name, Words args);

  // The stack's next `count` ends, after those of any ranges still to begin, are to be ignored.
  void skip_ends(Stack stack, uint64_t count);

  void set_name(ring::NameSource source, std::string name);

  // A runtime's thread that only reports on devices is left out of the trace.
  void note_device_record() { has_device_records_ = true; }

  // Once all rings of a process that is gone have been read.
  void end_finished_teamwork();

  trace::ThreadWriter& writer() { return writer_; }
  void flush();
  void forget_written_name() { name_written_ = false; }

  void serialize(auto& archive) {
    archive(writer_, stacks_, name_, name_source_, name_written_, has_device_records_);
  }

 private:
  // A level of a stack whose end needs a second look: a member or team, or else unrecorded ranges.
  struct Watch {
    void serialize(auto& archive) { archive(depth, role, team_or_count); }

    uint64_t depth;
    TeamRole role;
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

  trace::StreamWriter& stream_;
  trace::ThreadWriter writer_;
  Teams& teams_;
  std::vector<StackState> stacks_;
  std::string name_;
  ring::NameSource name_source_ = ring::NameSource::kSystem;
  bool name_written_ = false;
  bool has_device_records_ = false;
};

}  // namespace furrow::collector
