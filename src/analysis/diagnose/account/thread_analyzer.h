#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/diagnose/account/plan.h"
#include "analysis/diagnose/account/team_sweep.h"
#include "analysis/reading.h"

namespace furrow::analysis {

// Fills in the threads' accounts for one share. It adds up the ranges outside teams itself. Inside
// a team it turns ranges into each thread's transitions between activities, for the TeamSweep.
class ThreadAnalyzer {
 public:
  ThreadAnalyzer(Plan& plan, const trace::Share& share)
      : plan_(plan),
        share_(share),
        window_(share.window),
        samples_(plan.trace, plan.sites, share),
        sweep_(accounts_, share.window, samples_) {}
  ThreadAnalyzer(const ThreadAnalyzer&) = delete;
  ThreadAnalyzer& operator=(const ThreadAnalyzer&) = delete;

  void reach(uint64_t ns) { sweep_.advance_to(ns); }
  void next_chunk(const trace::Thread& thread);

  // The fast path is for the usual range: outside teams, and with the same parent as last time.
  [[gnu::always_inline]] void begin(const trace::Thread& /*thread*/, trace::Range& range,
                                    const trace::Range* parent) {
    NameSlot& slot = slot_of(*range.label);
    const auto* above =
        parent == nullptr ? nullptr : static_cast<const SerialAccount*>(parent->memo);
    if (above != nullptr && slot.simple_under == above && !is_in_team_) [[likely]] {
      range.memo = slot.serial;
      ++serial_depth_;
    } else {
      range.memo = begin_other(slot, range.args, range.start_ns, above);
    }
  }

  [[gnu::always_inline]] void end(const trace::Thread& /*thread*/, const trace::Range& range,
                                  trace::Ending ending, size_t /*depth*/) {
    auto* serial = static_cast<SerialAccount*>(range.memo);
    if (serial != nullptr && serial->is_simple) [[likely]] {
      end_serial(*serial, range.start_ns, ending.ns, range.self_ns);
    } else {
      end_other(range, serial, ending.ns);
    }
  }

  void suspend(const trace::Thread& thread, const trace::Range& range);
  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending);
  void mark(const trace::Thread& /*thread*/, const trace::Event& event) {
    ++slot_of(*event.label).instants;
  }
  void counter(const trace::Thread& thread, const trace::Event& event) { mark(thread, event); }

  Accounts& close();
  [[nodiscard]] const trace::Share& share() const { return share_; }

 private:
  // One name on one thread, with what was last looked up for it.
  struct NameSlot {
    const RangeName* name = nullptr;
    Role role{};
    bool marks_steps = false;
    uint64_t ends_in_teams = 0;
    uint64_t instants = 0;
    size_t depth = 0;  // how many are open, since only the outermost can be a step
    PeriodStatistics* periods = nullptr;
    PeriodStatistics* periods_of_ends = nullptr;  // for a wait, whose ends are more even
    SerialAccount* serial = nullptr;              // the account that it last used
    const SerialAccount* simple_under = nullptr;  // its parent then, if that account is simple
    Loss* gap = nullptr;                          // the gap that last came before it
    const RangeName* gap_after = nullptr;         // and the range before that gap
    RegionAccount* region = nullptr;
  };

  // A range inside a team, and what the thread does there.
  struct Frame {
    const RangeName* opened_by;
    uint64_t start_ns;
    Activity activity;
    const RangeName* name;
  };

  // A team of one, while its thread forks another team inside it.
  struct SuspendedTeam {
    uint64_t id;
    std::vector<Frame> frames;
  };

  struct ThreadState {
    explicit ThreadState(const trace::Thread& of) : thread(&of), timeline(of) {}

    const trace::Thread* thread;
    ThreadAccount* account = nullptr;
    std::unordered_map<std::string, NameSlot> slots;
    size_t serial_depth = 0;
    uint64_t since_ns = 0;  // when `serial_depth` last became 0, or left it
    const RangeName* last_outermost = nullptr;
    std::vector<Frame> frames;
    size_t member_depth = 0;
    std::optional<uint64_t> lone_team;  // the id of its team, if that has no other member
    std::vector<SuspendedTeam> suspended;

    TeamSweep::Timeline timeline;
  };

  NameSlot& slot_of(const trace::Label& label) {
    return memo_of(label, [&]() -> NameSlot& { return find_slot(label); });
  }

  [[gnu::always_inline]] void end_serial(SerialAccount& serial, uint64_t start_ns, uint64_t end_ns,
                                         uint64_t self_ns) {
    const uint64_t from_ns = std::max(start_ns, window_.from_ns);
    end_ns = std::max(end_ns, from_ns);
    serial.total.add(end_ns - from_ns, {thread_, start_ns, end_ns});
    serial.self_ns += self_ns;
    if (--serial_depth_ == 0) end_outermost(serial.name, end_ns);
  }

  NameSlot& find_slot(const trace::Label& label);
  SerialAccount* begin_other(NameSlot& slot, const uint64_t* args, uint64_t ns,
                             const SerialAccount* above);
  SerialAccount* begin_serial(NameSlot& slot, uint64_t ns, const SerialAccount* above);
  void fork_team(const RangeName* region, uint64_t id, uint64_t size, uint64_t ns);
  void suspend_team(NameSlot& inner, uint64_t id, uint64_t ns);
  void resume_team(uint64_t ns);
  void begin_in_team(const NameSlot& slot, const uint64_t* args, uint64_t ns);
  void enter_team(const NameSlot& slot, const uint64_t* args, uint64_t ns);
  void push_frame(const NameSlot& slot, uint64_t ns, Activity activity, const RangeName* name);
  void end_other(const trace::Range& range, SerialAccount* serial, uint64_t end_ns);
  void end_in_team(const NameSlot& slot, uint64_t start_ns, uint64_t end_ns);
  void end_outermost(const RangeName* name, uint64_t ns);
  void add_gap(NameSlot* next, uint64_t ns);

  Plan& plan_;
  const trace::Share& share_;
  trace::Window window_;
  Accounts accounts_;
  ShareSamples samples_;
  TeamSweep sweep_;
  std::map<size_t, ThreadState> threads_;
  ThreadState* current_ = nullptr;
  std::string key_;

  // Copies of the current thread's state, which save the fast path a load.
  const trace::Thread* thread_ = nullptr;
  size_t serial_depth_ = 0;
  bool is_in_team_ = false;
};

}  // namespace furrow::analysis
