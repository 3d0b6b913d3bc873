// Kernels and copies, as Score-P has them: a kernel is a region on an accelerator's location, and a
// copy is a one-sided transfer between that location and another.
#pragma once

#include "import/otf2/cursor.h"
#include "import/otf2/pairing.h"

namespace furrow::import::otf2 {

class DeviceWork {
 public:
  DeviceWork(Cursor& at, const Tracks& tracks)
      : at_(at), tracks_(tracks), launches_(at.recording.scratch()) {}

  // False unless it is of a copy, or names the call site of a launch or a kernel.
  bool take(const Record& event);
  // For a region of a queue, or one with a call site. It is no longer among the open ones.
  void leave(const Visit& visit, Time end);
  void end_location();
  void finish();

 private:
  // A call or a kernel, until it has its correlation.
  struct Waiting {
    const Track* track;
    const Region* region;
    LabelId label;
    Time start;
    Time end;
    uint64_t depth;
  };

  struct Copy {
    CopyLaunch launch;
    Time start;
  };

  void begin_copy(const Record& event);
  void tell(const Waiting& waiting, uint64_t correlation);

  Cursor& at_;
  const Tracks& tracks_;
  Pairing launches_;
  std::multimap<uint64_t, Copy> copies_;  // of this location, by their matching id
};

}  // namespace furrow::import::otf2
