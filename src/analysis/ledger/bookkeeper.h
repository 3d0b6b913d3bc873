#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/ledger/sweep.h"

namespace furrow::analysis {

// Whether recording was off at times, so that a thread's silence says nothing.
bool has_holes(const trace::Trace& trace);

// What the bookkeepers of all shares go by.
struct Plan {
  explicit Plan(const trace::Trace& trace);

  Places places;
  bool counts_gaps;
  std::vector<trace::Window> lives;  // by thread
  std::vector<bool> may_step;        // by thread: whether to look for the program's step there
};

// Fills in the ledger of one share. It books ranges outside teams itself, and hands what happens
// inside them to the sweep.
class Bookkeeper {
 public:
  Bookkeeper(Plan& plan, const trace::Share& share)
      : plan_(plan), window_(share.window), sweep_(ledger_, share.window) {}
  Bookkeeper(const Bookkeeper&) = delete;
  Bookkeeper& operator=(const Bookkeeper&) = delete;

  void reach(uint64_t ns) { sweep_.advance_to(ns); }
  void next_chunk(const trace::Thread& thread);

  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* parent) {
    Known& known = known_of(*range.label);
    if (known.rhythm != nullptr && range.start_ns >= window_.from_ns)
      known.rhythm->begin(range.start_ns);
    const auto* above = parent == nullptr ? nullptr : static_cast<const SoloAccount*>(parent->memo);
    // Most ranges are annotations, inside the same one as the last of their name.
    if (above != nullptr && known.plain_under == above && current_->frames.empty()) [[likely]] {
      range.memo = known.solo;
      ++current_->solo_depth;
    } else {
      range.memo = begin_other(known, range.args, range.start_ns, above);
    }
  }

  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    if (&thread != current_->thread) [[unlikely]] {
      next_chunk(thread);
    }
    Known& known = *static_cast<Known*>(range.label->memo);
    ++known.ends;
    if (known.rhythm != nullptr) known.rhythm->end(range.start_ns, ending.ns);
    auto* solo = static_cast<SoloAccount*>(range.memo);
    if (solo != nullptr) end_solo(*solo, range.start_ns, ending.ns, range.self_ns);
    if (solo == nullptr || known.role != Role::kAnnotation)
      end_other(known, range.start_ns, ending.ns);
  }

  void suspend(const trace::Thread& thread, const trace::Range& range);
  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending);
  void mark(const trace::Thread& /*thread*/, const trace::Event& event) {
    ++known_of(*event.label).instants;
  }
  void counter(const trace::Thread& thread, const trace::Event& event) { mark(thread, event); }

  Ledger& close();

 private:
  // A place, on one thread.
  struct Known {
    const Place* place = nullptr;
    Role role{};
    uint64_t ends = 0;
    uint64_t instants = 0;
    Rhythm* rhythm = nullptr;
    Rhythm* rhythm_of_ends =
        nullptr;                  // of a barrier, which threads leave more evenly than they come
    SoloAccount* solo = nullptr;  // the last that it used
    const SoloAccount* plain_under = nullptr;  // its parent then, if it is an annotation
    Loss* gap = nullptr;                       // the last one before it
    const Place* gap_after = nullptr;
    RegionAccount* region = nullptr;
  };

  // A range inside a team, and what the thread does there.
  struct Frame {
    const Known* known;
    uint64_t start_ns;
    Activity activity;
    const Place* place;
  };

  struct ThreadState {
    explicit ThreadState(const trace::Thread& of) : thread(&of), lane(of) {}

    const trace::Thread* thread;
    ThreadAccount* account = nullptr;
    std::unordered_map<std::string, Known> known;
    size_t solo_depth = 0;
    uint64_t since_ns = 0;  // when `solo_depth` last became 0, or left it
    const Place* last_outermost = nullptr;
    std::vector<Frame> frames;
    size_t member_depth = 0;

    Sweep::Lane lane;
  };

  Known& known_of(const trace::Label& label) {
    if (label.memo == nullptr) [[unlikely]] {
      label.memo = &meet(label);
    }
    return *static_cast<Known*>(label.memo);
  }

  void end_solo(SoloAccount& solo, uint64_t start_ns, uint64_t end_ns, uint64_t self_ns) {
    const uint64_t from_ns = std::max(start_ns, window_.from_ns);
    end_ns = std::max(end_ns, from_ns);
    solo.total.add(end_ns - from_ns, {current_->thread, start_ns, end_ns});
    solo.self_ns += self_ns;
    if (--current_->solo_depth == 0) end_outermost(solo.place, end_ns);
  }

  Known& meet(const trace::Label& label);
  SoloAccount* begin_other(Known& known, const uint64_t* args, uint64_t ns,
                           const SoloAccount* above);
  SoloAccount* begin_solo(Known& known, uint64_t ns, const SoloAccount* above);
  void begin_in_team(const Known& known, const uint64_t* args, uint64_t ns);
  void end_other(const Known& known, uint64_t start_ns, uint64_t end_ns);
  void end_outermost(const Place* place, uint64_t ns);
  void book_gap(Known* next, uint64_t ns);

  Plan& plan_;
  trace::Window window_;
  Ledger ledger_;
  Sweep sweep_;
  std::map<size_t, ThreadState> threads_;
  ThreadState* current_ = nullptr;
  std::string key_;
};

}  // namespace furrow::analysis
