#include "record/python/tasks.h"

#include <algorithm>
#include <ranges>

namespace furrow::python {
namespace {

using trace::Task;

std::optional<Task> task_begun_by(const trace::Place& frame) {
  struct Entry {
    std::string_view file, function;
    Task task;
  };
  constexpr Entry kOfPyTorch[] = {
      {"convert_frame.py", "_compile", Task::kCompilation},
      {"compile_fx.py", "compile_fx_inner", Task::kCompilation},  // a backward pass's comes later
      {"dataloader.py", "__iter__", Task::kDataLoader},
      {"dataloader.py", "__next__", Task::kDataLoader},
      {"worker.py", "_worker_loop", Task::kDataLoader},
      {"pin_memory.py", "_pin_memory_loop", Task::kDataLoader},
      {"fetch.py", "fetch", Task::kDataset},
  };
  if (frame.layer != trace::Layer::kRuntime) return std::nullopt;
  const std::string_view name = frame.function;
  for (const auto& [file, function, task] : kOfPyTorch) {
    if (frame.file == file && name.substr(name.rfind('.') + 1) == function) return task;
  }
  return std::nullopt;
}

// Other threads may run beside the collector, but not in the interpreter, whose lock it holds.
bool runs_interpreter(std::span<const NativeFrame> native) {
  for (const NativeFrame& each : native | std::views::reverse) {
    if (each.owner != Owner::kCLibrary) return each.owner == Owner::kInterpreter;
  }
  return false;
}

}  // namespace

TaskMarker::TaskMarker(Places& places) {
  for (size_t at = 0; at < markers_.size(); ++at)
    markers_[at] = places.hold(marker_of(static_cast<Task>(at)));
}

void TaskMarker::mark(std::span<const NativeFrame> native, bool is_collecting,
                      std::vector<MixedFrame>& mixed) const {
  const auto collector = std::ranges::find(native, Part::kCollector, &NativeFrame::part);
  for (auto frame = mixed.begin(); frame != mixed.end(); ++frame) {
    std::optional<Task> task;
    if (frame->python != nullptr) {
      task = task_begun_by(*frame->python);
    } else if (collector != native.end() && frame->native == collector->frame) {
      task = Task::kGarbageCollection;
    }
    if (task) frame = mixed.insert(frame + 1, frame_for(*task));
  }
  if (is_collecting && runs_interpreter(native))
    mixed.insert(mixed.begin(), frame_for(Task::kGarbageCollection));
}

}  // namespace furrow::python
