// The searches for registers that the kernel does not show of a blocked thread.

#include "record/unwind/walk.h"

namespace furrow::unwind {

bool Walk::attempt(Position at, const Site& site) {
  const size_t count = stack_.frames.size();
  if (leave(at, site) && follow(at)) return true;
  stack_.frames.resize(count);
  return false;
}

// A function's earlier calls leave their frames in memory that it allocates afterwards, and those
// lead back to the function itself.
bool Walk::is_left_over(const Site& site, size_t first) const {
  const uint64_t growth = site.frame_size->last_growth - (site.start - site.function);
  return site.frame_size->last_growth != 0 &&
         std::any_of(stack_.frames.begin() + static_cast<ptrdiff_t>(first), stack_.frames.end(),
                     [&](const Frame& frame) {
                       return frame.module == site.module && frame.function == site.function &&
                              frame.address < growth;
                     });
}

std::optional<Walk::Candidate> Walk::first_candidate(const Site& site, uint64_t from, uint64_t to) {
  const auto [lowest, highest] = space_.bounds_of_code();
  // An array may hold all that is left of a deep recursion.
  std::array<uint64_t, 61> refused{};
  for (uint64_t pointer = from; pointer < to && steps_left_ >= 0; pointer += kWord) {
    const std::optional<uint64_t> word = memory_.word_at(pointer + kWord);
    if (!word) break;
    const uint64_t pc = plain_address(*word);
    if (pc < lowest || pc >= highest || refused[pc % refused.size()] == pc) continue;
    const Site* caller = return_site_in(pc);
    // Nothing beyond a root could show it to be wrong, and only a context's calls the program.
    const bool may_call = caller != nullptr && (!caller->is_root || caller->is_context_root);
    const Reach reach = may_call ? sites_.reach(*caller, site) : Reach::kNo;
    if (reach != Reach::kNo) return Candidate{pointer, caller, reach};
    refused[pc % refused.size()] = pc;
  }
  return {};
}

// Frames that are over can lead to the root too, past the true one. Then there is a second way,
// which starts inside the frames that have been found. A direct call on x86 needs no such look,
// since the next call from a frame overwrites the last one's return address. On AArch64 each
// function saves it where it likes.
Walk::Reach Walk::best_rival(Position guess, const Site& site, const Candidate& found,
                             size_t first) {
  constexpr uint64_t kLongestLook = 1 << 20;
  Reach best = Reach::kNo;
  if (kBytesPushedByCall != 0 && found.reach == Reach::kYes) return best;
  const size_t count = stack_.frames.size();
  const uint64_t top = std::min(stack_.frames.back().sp, found.pointer + kLongestLook);
  uint64_t pointer = found.pointer;
  while (const std::optional<Candidate> other = first_candidate(site, pointer + kWord, top)) {
    pointer = other->pointer;
    const auto is_same = [&](const Frame& frame) {
      return frame.module == other->caller->module && frame.address == other->caller->address;
    };
    if (other->reach < found.reach ||
        std::ranges::any_of(std::span(stack_.frames).subspan(first), is_same))
      continue;
    guess.state.set(kFramePointer, pointer);
    if (attempt(guess, site)) best = std::max(best, other->reach);
    stack_.frames.resize(count);
  }
  return steps_left_ < 0 ? found.reach : best;
}

// In a frame that has grown, it is at `least` or above. The stack is cut if two are as likely.
bool Walk::find_frame_pointer(Position guess, const Site& site, uint64_t least) {
  constexpr uint64_t kLargestFrame = uint64_t{32} << 20;
  constexpr uint64_t kLongSearch = 64 << 10;
  is_searching_ = true;
  const uint64_t sp = guess.state.sp();
  const size_t first = stack_.frames.size();
  if (hints_.searched_pc == site.pc && hints_.searched_sp == sp) {
    guess.state.set(kFramePointer, hints_.frame_pointer);
    if (attempt(guess, site)) return true;
  }
  uint64_t from = least;
  while (const std::optional<Candidate> found =
             first_candidate(site, from, least + kLargestFrame)) {
    from = found->pointer + kWord;
    guess.state.set(kFramePointer, found->pointer);
    if (!attempt(guess, site)) continue;
    if (is_left_over(site, first)) {
      stack_.frames.resize(first);
      // Recursion that is over looks just like recursion that is not.
      if (found->reach == Reach::kYes) return false;
      continue;
    }
    const Reach rival = best_rival(guess, site, *found, first);
    if (rival == found->reach) return false;
    if (rival > found->reach) {
      stack_.frames.resize(first);
      continue;
    }
    if (found->pointer - least > kLongSearch) hints_ = {hints_.top, site.pc, sp, found->pointer};
    return true;
  }
  return false;
}

// A blocked function that calls none may have its return address in a register, as on AArch64.
// Its caller's is on the stack, and the call before that tells who the caller is.
bool Walk::find_return_address(const Position& at, const Site& site) {
  constexpr uint64_t kLargestFrame = 64 << 10;
  const Register holder = site.row->return_address.base;
  if (holder >= kRegisterCount) return false;
  Position guess = at;
  begin_guessing(guess);
  is_searching_ = true;
  for (uint64_t slot = at.state.sp(); slot - at.state.sp() < kLargestFrame; slot += kWord) {
    const std::optional<uint64_t> word = memory_.word_at(slot);
    if (!word || steps_left_ < 0) return false;
    const Site* outer = return_site_in(*word);
    if (outer == nullptr) continue;
    for (const uint64_t pc : sites_.calls_in_callee_of(*outer)) {
      const Site* caller = return_site_in(pc);
      if (caller == nullptr || sites_.reach(*caller, site) != Reach::kYes) continue;
      guess.state.set(holder, pc);
      if (caller->row == nullptr) continue;
      Position with_pointer = guess;
      if (caller->row->cfa.base == kFramePointer)
        with_pointer.state.set(kFramePointer, slot - kWord);
      Position above = with_pointer;
      if (leave(above, site) && leave(above, *caller) && above.state.pc_slot() == slot &&
          attempt(with_pointer, site))
        return true;
    }
  }
  return false;
}

}  // namespace furrow::unwind
