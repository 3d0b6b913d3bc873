// Where the reading of a location stands. The parts that take its events share this.
#pragma once

#include <array>
#include <vector>

#include "import/otf2/tracks.h"

namespace furrow::import::otf2 {

// A region that has been entered and not yet left.
struct Visit {
  const Region* region = nullptr;
  Time start = 0;
  LabelId label{};  // none if it is no range, or has been told already
  Role role = Role::kOther;
  std::array<uint64_t, kMaxArgs> args{};
  std::optional<uint64_t> call_site{};  // Score-P gives a launch and its kernel the same
  std::vector<Attribute> attributes{};  // in Furrow's own archives
};

struct Cursor {
  // For a mark now. The region around it may end at this instant, and the next begin.
  [[nodiscard]] bool closes() const { return !open.empty() && open.back().start < time; }
  // For a region that begins now. A team and a thread's part in it come between two regions.
  [[nodiscard]] Nesting nesting(uint32_t between = 2) const {
    return {3 * static_cast<uint32_t>(open.size()) + between};
  }
  [[nodiscard]] const Thread& thread() const { return *track.thread; }

  void mark(LabelId label, Recording::Args args) const {
    recording.mark(thread(), label, time, args, closes());
  }
  void count_undefined() const {
    recording.unreadable("they refer to definitions that the archive lacks");
  }

  const Definitions& definitions;
  Recording& recording;
  uint64_t location = 0;
  Track track{};
  Time time = 0;
  std::vector<Visit> open{};
  Time first_gap = kNoEnd;  // when its process first switched measurement off
};

}  // namespace furrow::import::otf2
