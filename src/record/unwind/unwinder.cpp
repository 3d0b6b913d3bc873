#include "record/unwind/unwinder.h"

#include "record/unwind/walk.h"

namespace furrow::unwind {

const Stack& Unwinder::unwind(const Snapshot& snapshot, AddressSpace& space) {
  Walk(snapshot, space, hints_, stack_).run();
  return stack_;
}

bool is_current(const Stack& stack, AddressSpace& space) {
  std::vector<const Module*> modules;
  for (const Frame& frame : stack.frames) {
    if (frame.module != nullptr && std::ranges::find(modules, frame.module) == modules.end())
      modules.push_back(frame.module);
  }
  return space.still_maps(modules);
}

}  // namespace furrow::unwind
