#include "record/python/lock_waits.h"

#include <algorithm>

namespace furrow::python {
namespace {

// The standard library waits for a condition, or for a thread's end, by acquiring a lock. The
// workers of its pools wait for work in a queue that is written in C.
bool waits_for_event(const trace::Place& caller) {
  constexpr std::pair<std::string_view, std::string_view> kWaiters[] = {
      {"threading.py", "wait"},      {"threading.py", "join"},
      {"threading.py", "_shutdown"}, {"threading.py", "_wait_for_tstate_lock"},
      {"thread.py", "_worker"},      {"pool.py", "worker"},
      {"pool.py", "_handle_tasks"},  {"pool.py", "_handle_results"},
  };
  const std::string_view name = caller.function;
  return caller.layer == trace::Layer::kSystem &&
         std::ranges::count(kWaiters, std::pair<std::string_view, std::string_view>(
                                          caller.file, name.substr(name.rfind('.') + 1))) > 0;
}

}  // namespace

bool awaits_lock(std::span<const NativeFrame> frames, const PythonStack* python) {
  size_t count = frames.size();
  while (count > 0 && frames[count - 1].owner == Owner::kCLibrary) --count;
  if (count == 0 || count == frames.size() || frames[count - 1].owner != Owner::kInterpreter)
    return false;
  // The GIL is the interpreter's only use of a condition variable. Its locks are semaphores.
  if (frames[count].part == Part::kCondition) return true;
  if (!python) return false;

  const uint64_t anchor = python->runs.back().anchor;
  bool is_lock = frames[count].part == Part::kLock;
  for (; count > 0; --count) {
    const NativeFrame& each = frames[count - 1];
    if (each.part == Part::kLoop || (anchor != 0 && each.frame->end > anchor)) break;
    // An extension has its own meaning for a lock, as the module _queue does.
    if (each.owner != Owner::kInterpreter || each.part == Part::kQueue) return false;
    is_lock = is_lock || each.part == Part::kLock;
  }
  return is_lock && !waits_for_event(python->frames.back().code->place);
}

}  // namespace furrow::python
