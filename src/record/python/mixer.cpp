#include "record/python/mixer.h"

#include <algorithm>

namespace furrow::python {
namespace {

bool is_loop(const NativeFrame& frame) { return frame.part == Part::kLoop; }

bool has_own_code(std::span<const PythonFrame> frames) {
  // multiprocessing starts its workers by `python -c`, with a line that is not the user's.
  if (frames.size() > 1 && frames[1].code->origin == Origin::kStandard) {
    const std::string& file = frames[1].code->place.file;
    if (file == "spawn.py" || file == "forkserver.py") frames = frames.subspan(1);
  }
  return std::ranges::any_of(
      frames, [](const PythonFrame& each) { return each.code->origin == Origin::kOwn; });
}

}  // namespace

void Mixer::mix(std::span<const NativeFrame> native, bool is_whole, PythonStack& python,
                const unwind::Snapshot* sample, bool is_blocked, std::vector<MixedFrame>& mixed) {
  native_ = native;
  is_whole_ = is_whole;
  python_ = &python;
  sample_ = sample;
  is_blocked_ = is_blocked;
  mixed_ = &mixed;
  next_ = 0;
  caller_ = nullptr;
  has_loop_ = false;
  has_own_code_ = has_own_code(python.frames);
  if (python.runs.back().anchor == 0) anchor_by_order(sample && is_whole && python.is_whole);

  std::span<const Run> runs = python.runs;
  // Those that are beyond the end of a native stack that is cut.
  for (; !is_whole && !runs.empty() && (native.empty() || runs[0].anchor >= native[0].frame->end);
       runs = runs.subspan(1))
    add(runs[0]);

  for (; !runs.empty(); runs = runs.subspan(1)) {
    const std::optional<size_t> holder = holder_of(runs[0]);
    if (!holder) break;
    choose(*holder);
    if (!chosen_.empty() && caller_) {
      if (!has_loop_)
        add_gap();
      else if (!made_the_call(true))
        break;
    }
    add_chosen();
    add(runs[0]);
    next_ = *holder + 1;
    has_loop_ = true;
  }
  add_rest(runs);
}

// For 3.9, where only the symbol tells which native frames run Python.
void Mixer::anchor_by_order(bool from_outermost) {
  std::vector<Run>& runs = python_->runs;
  const auto loops = static_cast<size_t>(std::ranges::count_if(native_, is_loop));
  size_t run = 0, to_skip = 0;
  if (!from_outermost) {
    for (; run + loops < runs.size(); ++run) runs[run].anchor = UINT64_MAX;
    to_skip = loops - std::min(loops, runs.size());
  }
  for (const NativeFrame& each : native_) {
    if (!is_loop(each) || run == runs.size()) continue;
    if (to_skip > 0)
      --to_skip;
    else
      runs[run++].anchor = each.frame->sp;
  }
}

std::optional<size_t> Mixer::holder_of(const Run& run) const {
  for (size_t at = next_; at < native_.size(); ++at) {
    const auto& [frame, owner, part] = native_[at];
    if (run.anchor >= frame->sp && run.anchor < frame->end)
      return owner == Owner::kInterpreter ? std::optional(at) : std::nullopt;
  }
  return {};
}

// The native frames, from the next up to `end`, that a Python frame does not stand for.
void Mixer::choose(size_t end) {
  chosen_.clear();
  bool is_plumbing = has_loop_, lacks_python = false;
  for (size_t at = next_; at < end; ++at) {
    const auto& [frame, owner, part] = native_[at];
    if (owner == Owner::kInterpreter) {
      is_plumbing = true;
      lacks_python = lacks_python || part == Part::kLoop;
      const bool is_root = at == 0 && is_whole_ && part != Part::kLoop;
      if (part != Part::kShown && part != Part::kCollector && !is_root) continue;
    } else if (is_plumbing && !is_blocked_ &&
               (owner == Owner::kCLibrary ||
                (owner == Owner::kLoader && native_[at - 1].owner == Owner::kInterpreter))) {
      continue;  // malloc, memcpy and __tls_get_addr are how the interpreter does its work
    } else {
      is_plumbing = false;
    }
    if (std::exchange(lacks_python, false)) chosen_.push_back({.python = gap_});
    chosen_.push_back({.native = frame});
  }
}

bool Mixer::made_the_call(bool is_exact) {
  return has_loop_ &&
         (!sample_ || check_.holds(*caller_, native_.subspan(next_ - 1), *sample_, is_exact));
}

void Mixer::add_chosen() { mixed_->insert(mixed_->end(), chosen_.begin(), chosen_.end()); }

void Mixer::add(const Run& run) {
  for (size_t at = run.begin; at < run.end; ++at) {
    caller_ = &python_->frames[at];
    mixed_->push_back({.python = codes_.place_at(*caller_->code, caller_->offset, has_own_code_)});
  }
}

void Mixer::add_gap() {
  if (!mixed_->empty()) mixed_->push_back({.python = gap_});
}

// The innermost native frames, and the runs that were not yet there in the sample.
void Mixer::add_rest(std::span<const Run> runs) {
  choose(native_.size());
  if (chosen_.empty() || !caller_ || made_the_call(!runs.empty())) {
    // A callback may have come or gone since.
    add_chosen();
    if (!chosen_.empty() && !runs.empty()) add_gap();
    for (const Run& run : runs) add(run);
    return;
  }
  for (const Run& run : runs) add(run);
  // What called other Python frames in the sample was not running itself.
  const auto after_loops =
      static_cast<size_t>(native_.rend() - std::find_if(native_.rbegin(), native_.rend(), is_loop));
  if (after_loops > next_) {
    next_ = after_loops;
    has_loop_ = true;
    choose(native_.size());
  }
  if (!chosen_.empty()) add_gap();
  add_chosen();
}

}  // namespace furrow::python
