// CPython's frames, read from outside while it runs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "record/unwind/unwinder.h"
#include "trace/format/place.h"

namespace furrow::python {

// One of the two is set.
struct MixedFrame {
  const unwind::Frame* native = nullptr;
  const trace::Place* python = nullptr;  // lasts as long as the Places
};

struct MixedStack {
  std::vector<MixedFrame> frames;  // innermost first
  bool is_whole = false;
  bool awaits_lock = false;  // the interpreter's own, or one of `threading`
};

// Holds each place once, for all processes. They stay where they are, so other threads may read
// those that they were given.
class Places {};

class Interpreter {
 public:
  // Null if the process has none. If it has one whose frames cannot be read, `problem` says why.
  // It is cheap where there is none, and is asked again whenever the modules have changed.
  static std::unique_ptr<Interpreter> find(unwind::AddressSpace& space,
                                           const unwind::Memory& memory, Places& places,
                                           std::string& problem);

  // Puts the Python frames that the thread has now among the native ones that it had a moment ago.
  // Valid until the next call.
  const MixedStack& mix(uint32_t tid, const unwind::Stack& native, bool is_blocked);
};

}  // namespace furrow::python
