// CPython's frames, read from outside while it runs.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "record/python/places.h"
#include "record/unwind/unwinder.h"
#include "trace/format/place.h"

namespace furrow::python {

// One of the two is set.
struct MixedFrame {
  const unwind::Frame* native = nullptr;
  // It lasts as long as the Places. It is Place::cut() between two frames of which the outer is
  // not known to have called the inner.
  const trace::Place* python = nullptr;
};

struct MixedStack {
  std::vector<MixedFrame> frames;  // innermost first
  bool is_whole = false;
  bool awaits_lock = false;  // the interpreter's own, or one of `threading`
};

struct Binary;

class Interpreter {
 public:
  // Null if the process has none. If it has one whose frames cannot be read, `problem` says why.
  // It is cheap where there is none, and is asked again whenever the modules have changed.
  static std::unique_ptr<Interpreter> find(unwind::AddressSpace& space,
                                           const unwind::Memory& memory, Places& places,
                                           std::string& problem);

  Interpreter(const unwind::Module& module, uint64_t bias, const Binary& binary,
              const unwind::Memory& memory, Places& places);
  ~Interpreter();

  // Puts the Python frames that the thread has now among the native ones that it had a moment ago.
  // `sample` is what those were unwound from. Valid until the next call.
  const MixedStack& mix(uint32_t tid, const unwind::Stack& native, const unwind::Snapshot& sample,
                        bool is_blocked);
  // For a sample whose Python frames are gone. A cut stands wherever they would have.
  const MixedStack& native_only(const unwind::Stack& native);
  // For a thread whose native frames are not known.
  const MixedStack& python_only(uint32_t tid);

 private:
  struct Readers;
  std::unique_ptr<Readers> readers_;
  MixedStack mixed_;
};

}  // namespace furrow::python
