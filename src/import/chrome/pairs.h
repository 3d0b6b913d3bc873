#pragma once

#include "import/chrome/event.h"
#include "import/spool.h"

namespace furrow::import::chrome {

// Events that come as a beginning and an end, in any order: "B" and "E" on a thread, and "b" and
// "e" with an id.
class Pairs {
 public:
  explicit Pairs(Recording& recording) : recording_(recording), spool_(recording.scratch()) {}

  // With a depth, as Nesting has it, it becomes a range, and else a span.
  void begin(const Event& event, const Thread& thread, LabelId label, Recording::Args args,
             std::optional<uint32_t> depth);
  void end(const Event& event, const Thread& thread);
  void finish();

 private:
  Recording& recording_;
  Spool spool_;
  std::vector<const Thread*> threads_;  // by number
  std::string key_;

  Spool::Key key_of(const Event& event, const Thread& thread);
};

}  // namespace furrow::import::chrome
