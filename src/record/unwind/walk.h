#pragma once

#include "record/unwind/frame_state.h"
#include "record/unwind/sites.h"
#include "record/unwind/unwinder.h"

namespace furrow::unwind {

// One unwinding of one stack.
//
// A step by a table, through memory that is as it was, is believed if it leads to the instruction
// after a call. Any other step is a guess. From the first guess on, each call must be able to reach
// the function above it, and the stack must end at a root. Otherwise it is cut at that guess.
class Walk {
 public:
  Walk(const Snapshot& snapshot, AddressSpace& space, Hints& hints, Stack& stack);

  void run();

 private:
  using Reach = Sites::Reach;
  static constexpr uint64_t kWord = sizeof(uint64_t);

  // Where a walk has got to.
  struct Position {
    FrameState state;
    const Site* callee = nullptr;  // none if the frame was interrupted
    bool is_guess = false;
    bool needs_sure_call = false;
  };

  // These add frames, and return whether they got to a root.
  bool follow(Position at);
  bool find_frame_pointer(Position guess, const Site& site, uint64_t least);
  bool find_return_address(const Position& at, const Site& site);
  bool attempt(Position at, const Site& site);

  // A frame pointer that points below a return address whose call may lead to the site's function.
  struct Candidate {
    uint64_t pointer;
    const Site* caller;
    Reach reach;
  };
  std::optional<Candidate> first_candidate(const Site& site, uint64_t from, uint64_t to);
  Reach best_rival(Position guess, const Site& site, const Candidate& found, size_t first);

  const Site* enter(const Position& at);
  bool leave(Position& at, const Site& site);
  void begin_guessing(Position& at);

  // The site of the return address in that word of the stack, if it holds one.
  const Site* return_site_in(uint64_t word);
  bool hides_caller(const Position& at, const Site& site);
  bool agrees_with_copy();
  [[nodiscard]] bool is_left_over(const Site& site, size_t first) const;

  const Snapshot& snapshot_;
  AddressSpace& space_;
  Sites& sites_;
  Hints& hints_;
  Stack& stack_;
  StackMemory memory_;
  size_t sure_frames_ = SIZE_MAX;
  int steps_left_;
  bool is_searching_ = false;
  bool has_left_copy_ = false;
  // The outermost return address in the copy.
  uint64_t anchor_slot_ = 0;
  const Site* anchor_ = nullptr;
};

}  // namespace furrow::unwind
