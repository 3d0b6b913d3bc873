#include "record/sampler/image.h"

#include <filesystem>

#include "record/sampler/proc.h"

namespace furrow::sampler {
namespace {

RawFrame raw_frame_of(const unwind::Frame& frame) {
  static const trace::Place kInNoFile{.function = "[generated code]"};
  if (frame.module == nullptr) return {.place = &kInNoFile};
  return {frame.module, frame.address, frame.function};
}

}  // namespace

Image::Image(Shared& shared, pid_t pid, uint64_t start_ns, std::string_view name)
    : shared_(shared),
      pid_(pid),
      read_through_(pid),
      number_(++shared.processes),
      start_ns_(start_ns),
      command_(command_of(pid)),
      has_whole_command_(!command_.empty()),
      quota_(shared.quotas.of(pid)),
      memory_(pid),
      space_(pid, shared.modules, memory_) {
  if (command_.empty()) command_.emplace_back(name);
}

Image::Image(const Image& earlier, pid_t tid)
    : shared_(earlier.shared_),
      pid_(earlier.pid_),
      read_through_(tid),
      number_(earlier.number_),
      start_ns_(earlier.start_ns_),
      command_(earlier.command_),
      has_whole_command_(true),
      quota_(earlier.quota_),
      memory_(tid),
      space_(tid, earlier.space_, memory_) {}

std::string Image::name() const { return std::filesystem::path(command_[0]).filename(); }

void Image::read_maps() {
  reading_maps_.run(kSecondNs, [this] { space_.read_maps(); });
  has_read_maps_ = true;
  are_maps_in_doubt_ = shared_.way != trace::SamplingWay::kPerfEvents;
}

void Image::check_maps(const unwind::Stack& stack) {
  if (!is_current(stack, space_)) read_maps();
}

const unwind::Stack& Image::unwind(const unwind::Snapshot& snapshot, unwind::Unwinder& unwinder) {
  const bool has_records = shared_.way == trace::SamplingWay::kPerfEvents;
  const auto is_due = [this] { return reading_maps_.is_due(ring::monotonic_ns()); };
  if (!has_read_maps_ || (are_maps_in_doubt_ && has_records && is_due())) read_maps();
  const unwind::Stack& stack = unwinder.unwind(snapshot, space_);
  // A thread that is still has what the maps say now. One sampled earlier may not have had.
  const bool is_suspect = stack.met_unknown_code ? are_maps_in_doubt_ || is_due()
                                                 : (are_maps_in_doubt_ || snapshot.is_still) &&
                                                       !is_current(stack, space_);
  if (!is_suspect) return stack;
  read_maps();
  return unwinder.unwind(snapshot, space_);
}

void Image::look_for_interpreter() {
  if (interpreter_ || std::exchange(searched_version_, space_.version()) == space_.version())
    return;
  std::string problem;
  interpreter_ = python::Interpreter::find(space_, memory_, shared_.python_places, problem);
  if (!problem.empty()) shared_.remark(Notice::kNoPythonFrames, problem);
}

bool Image::has_interpreter() {
  prepare();
  look_for_interpreter();
  return interpreter_ != nullptr;
}

void Image::take_stack(pid_t tid, uint64_t time_ns, const unwind::Snapshot& snapshot,
                       bool is_blocked, TakenStack& taken) {
  const unwind::Stack& native = unwind(snapshot, taken.unwinder);
  taken.native = &native;
  taken.outer_frames.note(native, snapshot);
  look_for_interpreter();
  taken.frames.clear();
  taken.has_python = interpreter_ != nullptr;
  bool is_whole = native.is_whole;
  taken.awaits_lock = false;
  if (interpreter_) {
    // Python's frames are those of now, which say nothing of an old sample.
    constexpr uint64_t kFreshNs = 5'000'000;
    const python::MixedStack& mixed =
        snapshot.is_still || ring::monotonic_ns() - time_ns < kFreshNs
            ? interpreter_->mix(static_cast<uint32_t>(tid), native, snapshot, is_blocked)
            : interpreter_->native_only(native);
    for (const python::MixedFrame& frame : mixed.frames) {
      taken.frames.push_back(frame.native != nullptr ? raw_frame_of(*frame.native)
                                                     : RawFrame{.place = frame.python});
    }
    is_whole = mixed.is_whole;
    taken.awaits_lock = mixed.awaits_lock;
  } else {
    std::ranges::transform(native.frames, std::back_inserter(taken.frames), raw_frame_of);
  }
  if (!is_whole) taken.frames.push_back(RawFrame::cut());
  std::ranges::reverse(taken.frames);
}

void Image::take_python_stack(pid_t tid, uint64_t now_ns, std::vector<RawFrame>& frames) {
  frames.clear();
  if (!interpreter_ && now_ns >= next_search_ns_) {
    next_search_ns_ = now_ns + std::min(now_ns - start_ns_, kSecondNs);
    read_maps();
  }
  if (!has_interpreter()) return;
  const python::MixedStack& mixed = interpreter_->python_only(static_cast<uint32_t>(tid));
  for (const python::MixedFrame& frame : mixed.frames) frames.push_back({.place = frame.python});
  if (!mixed.is_whole) frames.push_back(RawFrame::cut());
  std::ranges::reverse(frames);
}

// As inprocess/recorder/pause.cpp and selection.h judge an event, and by their own variables.
bool Image::is_recording(pid_t tid) {
  const ring::Control& control = shared_.control;
  const uint32_t hold = control.hold;
  if (ring::is_on(hold)) return false;
  const ring::SwitchOffsets& offsets = control.switch_offsets;
  if (offsets.are_known != 0 && !recorder_bias_) {
    prepare();
    space_.for_each_module(
        [this](std::string_view path) { return path == shared_.preload_library; },
        [this](const unwind::Module& /*module*/, uint64_t bias) { recorder_bias_ = bias; });
  }
  const bool captures = !shared_.selection.capture.is_empty();
  if (!recorder_bias_) return !captures && (hold != 0 || !control.settings.paused);

  const uint64_t bias = *recorder_bias_;
  if (captures && memory_.at<int64_t>(bias + offsets.open_captures).value_or(0) <= 0) return false;
  // A resumption from outside holds, though the process learns of it only at its next event.
  if (memory_.at<uint32_t>(bias + offsets.hold_followed).value_or(hold) != hold) return true;
  const auto id = static_cast<uint64_t>(tid);
  const uint8_t exceptions = memory_.at<uint8_t>(bias + offsets.exceptions + id / 8).value_or(0);
  return memory_.at<uint8_t>(bias + offsets.process_paused).value_or(control.settings.paused) ==
         (exceptions >> id % 8 & 1);
}

collector::SampleBatch::Process& Image::entry() {
  const auto [entry, is_new] = shared_.batch.processes.try_emplace(number_);
  if (is_new) {
    if (!std::exchange(has_whole_command_, true)) {  // the exec was still under way
      if (auto command = command_of(pid_); !command.empty()) command_ = std::move(command);
    }
    entry->second = {number_,
                     static_cast<uint32_t>(pid_),
                     command_,
                     start_ns_,
                     {shared_.way, shared_.period_ns, quota_.millicpus(), quota_.throttled_ns()}};
  }
  return entry->second;
}

}  // namespace furrow::sampler
