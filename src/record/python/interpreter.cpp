#include "record/python/interpreter.h"

#include <algorithm>

#include "record/python/lock_waits.h"
#include "record/python/mixer.h"
#include "record/python/tasks.h"
#include "record/python/threads.h"

namespace furrow::python {

struct Interpreter::Readers {
  Readers(const unwind::Module& module, uint64_t bias, const Binary& binary,
          const unwind::Memory& memory, Places& places)
      : objects(memory, binary.layout),
        codes(objects, places),
        threads(objects, codes, binary.runtime + bias),
        native(&module, binary),
        mixer(memory, codes, places),
        tasks(places),
        hides_collector(binary.hides_collector) {}

  Objects objects;
  Codes codes;
  Threads threads;
  NativeFrames native;
  Mixer mixer;
  TaskMarker tasks;
  bool hides_collector;
};

std::unique_ptr<Interpreter> Interpreter::find(unwind::AddressSpace& space,
                                               const unwind::Memory& memory, Places& places,
                                               std::string& problem) {
  std::unique_ptr<Interpreter> found;
  bool is_in_library = false;
  space.for_each_module(may_have_interpreter, [&](const unwind::Module& module, uint64_t bias) {
    // An extension may bring in a libpython too, but the program's own symbols come first.
    const bool is_library = file_name(module.path()).starts_with("libpython");
    if (found && (is_library || !is_in_library)) return;
    if (const auto binary = read_binary(module.path(), module.file(), problem)) {
      found = std::make_unique<Interpreter>(module, bias, *binary, memory, places);
      is_in_library = is_library;
    }
  });
  if (found) problem.clear();
  return found;
}

Interpreter::Interpreter(const unwind::Module& module, uint64_t bias, const Binary& binary,
                         const unwind::Memory& memory, Places& places)
    : readers_(std::make_unique<Readers>(module, bias, binary, memory, places)) {}

Interpreter::~Interpreter() = default;

const MixedStack& Interpreter::mix(uint32_t tid, const unwind::Stack& native,
                                   const unwind::Snapshot& sample, bool is_blocked) {
  const std::span<const NativeFrame> frames = readers_->native.of(native);
  const bool is_inside = std::ranges::count(frames, Owner::kInterpreter, &NativeFrame::owner) > 0;
  PythonStack* python =
      is_inside || !native.is_whole ? readers_->threads.stack_of(tid, is_inside) : nullptr;

  const bool is_at_lock = is_blocked && awaits_lock(frames, python);
  if (python) {
    mixed_.frames.clear();
    mixed_.is_whole = native.is_whole && python->is_whole;
    readers_->mixer.mix(frames, native.is_whole, *python, sample.is_still ? nullptr : &sample,
                        is_blocked, mixed_.frames);
    std::ranges::reverse(mixed_.frames);
    readers_->tasks.mark(
        frames, readers_->hides_collector && !is_blocked && readers_->threads.is_collecting(),
        mixed_.frames);
  } else {
    native_only(native);
  }
  mixed_.awaits_lock = is_at_lock;
  return mixed_;
}

const MixedStack& Interpreter::native_only(const unwind::Stack& native) {
  mixed_.frames.clear();
  mixed_.is_whole = native.is_whole;
  mixed_.awaits_lock = false;
  for (const NativeFrame& each : readers_->native.of(native)) {
    mixed_.frames.push_back(each.part == Part::kLoop ? MixedFrame{.python = readers_->mixer.gap()}
                                                     : MixedFrame{.native = each.frame});
  }
  std::ranges::reverse(mixed_.frames);
  return mixed_;
}

const MixedStack& Interpreter::python_only(uint32_t tid) {
  PythonStack* python = readers_->threads.stack_of(tid, false);
  mixed_.frames.clear();
  mixed_.is_whole = !python || python->is_whole;
  mixed_.awaits_lock = false;
  if (python) readers_->mixer.mix({}, false, *python, nullptr, false, mixed_.frames);
  std::ranges::reverse(mixed_.frames);
  return mixed_;
}

}  // namespace furrow::python
