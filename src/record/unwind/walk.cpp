#include "record/unwind/walk.h"

namespace furrow::unwind {
namespace {

constexpr size_t kMostFrames = 65'536;
constexpr int kMostSteps = 2 * kMostFrames;
constexpr int kStepsOfCandidate = 16;

}  // namespace

Walk::Walk(const Snapshot& snapshot, AddressSpace& space, Hints& hints, Stack& stack)
    : snapshot_(snapshot),
      space_(space),
      sites_(space.sites()),
      hints_(hints),
      stack_(stack),
      memory_(snapshot.registers.sp, snapshot.copy, space.memory(), hints.top),
      steps_left_(kMostSteps) {}

void Walk::run() {
  sites_.begin_sample();
  stack_.frames.clear();
  stack_.met_unknown_code = false;
  stack_.is_whole = follow({FrameState(snapshot_.registers)});
  stack_.outgrew_copy = !snapshot_.is_still && memory_.has_left_copy();
  if (stack_.is_whole) {
    hints_.top = stack_.frames.back().sp;
  } else if (stack_.frames.size() > sure_frames_) {
    stack_.frames.resize(sure_frames_);
  }
  if (!stack_.frames.empty()) stack_.frames.back().end = stack_.frames.back().sp;
}

bool Walk::follow(Position at) {
  while (const Site* site = enter(at)) {
    if (site->is_root) return true;
    if (leave(at, *site)) continue;
    if (is_searching_ || !snapshot_.is_still) return false;
    const Rule& return_address = site->row->return_address;
    if (return_address.kind == Rule::Kind::kIs && !at.state.knows(return_address.base))
      return at.callee == nullptr && find_return_address(at, *site);
    if (at.state.knows(kFramePointer) || site->row->cfa.base == kStackPointer ||
        !site->has_function())
      return false;
    // A blocked thread's frame pointer is not known.
    begin_guessing(at);
    const FrameSize size = sites_.frame_size_of(*site);
    if (!size.is_exact) return find_frame_pointer(at, *site, at.state.sp() + size.least);
    at.state.set(kFramePointer, at.state.sp() + size.least);
    if (!leave(at, *site)) return false;
  }
  return false;
}

const Site* Walk::enter(const Position& at) {
  if (--steps_left_ < 0 || stack_.frames.size() == kMostFrames) return nullptr;
  const Site* site = sites_.at(at.state.pc(), at.callee != nullptr);
  if (site == nullptr) {
    stack_.met_unknown_code |= !is_searching_ && !has_left_copy_;
    return nullptr;
  }
  if (at.callee != nullptr) {
    if (!site->can_be_returned_to) return nullptr;
    if (at.is_guess &&
        sites_.reach(*site, *at.callee) < (at.needs_sure_call ? Reach::kYes : Reach::kUnlikely))
      return nullptr;
    if (memory_.is_copied(at.state.pc_slot())) {
      anchor_slot_ = at.state.pc_slot();
      anchor_ = site;
    }
  }
  if (!stack_.frames.empty()) stack_.frames.back().end = at.state.sp();
  stack_.frames.push_back({site->module, site->address, site->function, at.state.sp()});
  return site;
}

bool Walk::leave(Position& at, const Site& site) {
  if (site.source != Site::Source::kTable) begin_guessing(at);
  if (site.source == Site::Source::kFramePointer && hides_caller(at, site)) return false;
  if (!at.state.step(*site.rules, *site.row, memory_)) return false;
  at.callee = site.rules->is_signal_frame ? nullptr : &site;
  at.needs_sure_call = false;
  if (snapshot_.is_still || has_left_copy_ || !memory_.has_left_copy()) return true;

  has_left_copy_ = true;
  begin_guessing(at);
  if (anchor_ != nullptr) return agrees_with_copy();
  // The copy lies within one frame, whose data the function may well be changing.
  constexpr size_t kComparedBytes = 256;
  const size_t count = std::min(kComparedBytes, snapshot_.copy.size());
  at.needs_sure_call = !memory_.is_unchanged(memory_.end_of_copy() - count, count);
  return true;
}

void Walk::begin_guessing(Position& at) {
  at.is_guess = true;
  sure_frames_ = std::min(sure_frames_, stack_.frames.size());
}

// Whether the outermost function that the copy shows is still there. It may have gone on to other
// calls, with more or fewer arguments on the stack.
bool Walk::agrees_with_copy() {
  std::array<uint64_t, 64> words{};
  const std::span bytes(reinterpret_cast<char*>(words.data()), sizeof words);
  space_.memory().read(anchor_slot_ - sizeof words / 2, bytes);
  return std::ranges::any_of(words, [this](uint64_t word) {
    word = plain_address(word);
    return word == anchor_->pc || anchor_->is_in_function(word);
  });
}

const Site* Walk::return_site_in(uint64_t word) {
  const uint64_t pc = plain_address(word);
  if (!space_.has_code_at(pc) || steps_left_ < 0) return nullptr;
  steps_left_ -= kStepsOfCandidate;
  const Site* site = sites_.at(pc, true);
  return site != nullptr && site->can_be_returned_to ? site : nullptr;
}

// Code that keeps no frame pointer leaves an outer function's in the register. Its own return
// address then lies below the frame that this points to.
bool Walk::hides_caller(const Position& at, const Site& site) {
  constexpr uint64_t kLargestFrame = 16 << 10;
  const std::optional<uint64_t> pointer = at.state.value_of(kFramePointer, memory_);
  if (!pointer || *pointer - at.state.sp() > kLargestFrame) return true;
  if (kBytesPushedByCall == 0 && at.callee == nullptr) return true;  // or is still in a register
  for (uint64_t slot = at.state.sp(); slot < *pointer; slot += kWord) {
    const Site* caller = return_site_in(memory_.word_at(slot).value_or(0));
    if (--steps_left_ < 0 || (caller != nullptr && sites_.reach(*caller, site) != Reach::kNo))
      return true;
  }
  return false;
}

}  // namespace furrow::unwind
