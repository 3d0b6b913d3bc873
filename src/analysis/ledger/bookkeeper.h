#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/ledger/plan.h"
#include "analysis/ledger/sweep.h"

namespace furrow::analysis {

// Fills in the ledger of one share. It books ranges outside teams itself, and hands what happens
// inside them to the sweep.
class Bookkeeper {
 public:
  Bookkeeper(Plan& plan, const trace::Share& share)
      : plan_(plan), share_(share), window_(share.window), sweep_(ledger_, share.window) {}
  Bookkeeper(const Bookkeeper&) = delete;
  Bookkeeper& operator=(const Bookkeeper&) = delete;

  void reach(uint64_t ns) { sweep_.advance_to(ns); }
  void next_chunk(const trace::Thread& thread);

  // Most ranges are annotations outside teams, inside the same one as the last of their name.
  [[gnu::always_inline]] void begin(const trace::Thread& /*thread*/, trace::Range& range,
                                    const trace::Range* parent) {
    Known& known = known_of(*range.label);
    const auto* above = parent == nullptr ? nullptr : static_cast<const SoloAccount*>(parent->memo);
    if (above != nullptr && known.plain_under == above && !is_in_team_) [[likely]] {
      range.memo = known.solo;
      ++solo_depth_;
    } else {
      range.memo = begin_other(known, range.args, range.start_ns, above);
    }
  }

  [[gnu::always_inline]] void end(const trace::Thread& /*thread*/, const trace::Range& range,
                                  trace::Ending ending, size_t /*depth*/) {
    auto* solo = static_cast<SoloAccount*>(range.memo);
    if (solo != nullptr && solo->is_plain) [[likely]] {
      end_solo(*solo, range.start_ns, ending.ns, range.self_ns);
    } else {
      end_other(*range.label, solo, range.start_ns, ending.ns, range.self_ns);
    }
  }

  void suspend(const trace::Thread& thread, const trace::Range& range);
  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending);
  void mark(const trace::Thread& /*thread*/, const trace::Event& event) {
    ++known_of(*event.label).instants;
  }
  void counter(const trace::Thread& thread, const trace::Event& event) { mark(thread, event); }

  Ledger& close();
  [[nodiscard]] const trace::Share& share() const { return share_; }

 private:
  // A place, on one thread.
  struct Known {
    const Place* place = nullptr;
    Role role{};
    uint64_t ends_in_teams = 0;
    uint64_t instants = 0;
    size_t depth = 0;  // how many are open, if it has a rhythm: only the outermost can be a step
    Rhythm* rhythm = nullptr;
    Rhythm* rhythm_of_ends = nullptr;  // of a wait, which threads leave more evenly than they come
    SoloAccount* solo = nullptr;       // the last that it used
    const SoloAccount* plain_under = nullptr;  // its parent then, if it is plain
    Loss* gap = nullptr;                       // the last one before it
    const Place* gap_after = nullptr;
    RegionAccount* region = nullptr;
  };

  // A range inside a team, and what the thread does there.
  struct Frame {
    const Place* opened_by;
    uint64_t start_ns;
    Activity activity;
    const Place* place;
  };

  // A team of one, while its thread leads another team inside it.
  struct Outer {
    uint64_t id;
    std::vector<Frame> frames;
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
    std::optional<uint64_t> lone_team;  // the id of its team, if that has no other member
    std::vector<Outer> set_aside;

    Sweep::Lane lane;
  };

  Known& known_of(const trace::Label& label) {
    if (label.memo == nullptr) [[unlikely]] {
      label.memo = &meet(label);
    }
    return *static_cast<Known*>(label.memo);
  }

  [[gnu::always_inline]] void end_solo(SoloAccount& solo, uint64_t start_ns, uint64_t end_ns,
                                       uint64_t self_ns) {
    const uint64_t from_ns = std::max(start_ns, window_.from_ns);
    end_ns = std::max(end_ns, from_ns);
    solo.total.add(end_ns - from_ns, {thread_, start_ns, end_ns});
    solo.self_ns += self_ns;
    if (--solo_depth_ == 0) end_outermost(solo.place, end_ns);
  }

  Known& meet(const trace::Label& label);
  SoloAccount* begin_other(Known& known, const uint64_t* args, uint64_t ns,
                           const SoloAccount* above);
  SoloAccount* begin_solo(Known& known, uint64_t ns, const SoloAccount* above);
  void lead_team(const Place* region, uint64_t id, uint64_t size, uint64_t ns);
  void set_team_aside(Known& inner, uint64_t id, uint64_t ns);
  void take_team_up(uint64_t ns);
  void begin_in_team(const Known& known, const uint64_t* args, uint64_t ns);
  void join_team(const Known& known, const uint64_t* args, uint64_t ns);
  void push_frame(const Known& known, uint64_t ns, Activity activity, const Place* place);
  void end_other(const trace::Label& label, SoloAccount* solo, uint64_t start_ns, uint64_t end_ns,
                 uint64_t self_ns);
  void end_in_team(const Known& known, uint64_t start_ns, uint64_t end_ns);
  void end_outermost(const Place* place, uint64_t ns);
  void book_gap(Known* next, uint64_t ns);

  Plan& plan_;
  const trace::Share& share_;
  trace::Window window_;
  Ledger ledger_;
  Sweep sweep_;
  std::map<size_t, ThreadState> threads_;
  ThreadState* current_ = nullptr;
  std::string key_;

  // Of the current thread, but nearer to hand.
  const trace::Thread* thread_ = nullptr;
  size_t solo_depth_ = 0;
  bool is_in_team_ = false;
};

}  // namespace furrow::analysis
