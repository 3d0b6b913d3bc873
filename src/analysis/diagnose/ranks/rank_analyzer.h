#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/diagnose/account/accounts.h"
#include "analysis/diagnose/account/plan.h"
#include "analysis/diagnose/ranks/endpoint.h"
#include "analysis/reading.h"
#include "trace/read/mpi_marks.h"

namespace furrow::analysis {

// Adds up the time that one share of a rank spends in MPI, and collects its endpoints for matching.
class RankAnalyzer : public trace::NullConsumer {
 public:
  RankAnalyzer(Plan& plan, const trace::Share& share, size_t bins);
  RankAnalyzer(const RankAnalyzer&) = delete;
  RankAnalyzer& operator=(const RankAnalyzer&) = delete;

  void next_chunk(const trace::Thread& thread);
  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* /*parent*/) {
    NameSlot& slot = slot_of(*range.label);
    if (slot.category != Category::kOther) range.memo = enter(slot, range.start_ns);
  }
  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    rank_.last_range_ns = std::max(rank_.last_range_ns, ending.ns);
    if (range.memo != nullptr) leave(*static_cast<NameSlot*>(range.memo), ending, true);
  }
  void suspend(const trace::Thread& /*thread*/, const trace::Range& range) {
    rank_.last_range_ns = window_.to_ns;
    if (range.memo != nullptr) leave(*static_cast<NameSlot*>(range.memo), {window_.to_ns}, false);
  }
  void mark(const trace::Thread& thread, const trace::Event& event);

  JobAccount& close();
  BinWriter take_endpoints() { return std::move(endpoints_); }

 private:
  enum class Category : uint8_t { kOther, kCall, kAnnotation, kTeam };

  // An MPI call inside one annotation.
  struct Site {
    uint64_t id = 0;
    uint64_t ended_ns = 0;
  };

  // One name on one thread.
  struct NameSlot {
    const RangeName* name = nullptr;
    Role role{};
    Category category{};
    trace::MpiMark mark{};
    bool is_of_group = false;  // a call that is not MPI's

    Site* site = nullptr;  // of a call: the last that it used
    const NameSlot* site_within = nullptr;

    RangeTime time{};  // of the rest
    bool is_open = false;
    uint64_t start_ns = 0;
    uint64_t calls_before_ns = 0;
    uint64_t init_finalize_before_ns = 0;
  };

  struct OpenSend {
    uint64_t request = 0;
    uint64_t channel = 0;
    uint64_t sequence = 0;
  };

  struct ThreadState {
    bool is_main = false;
    uint64_t who = 0;
    std::unordered_map<std::string, NameSlot> slots;
    std::map<NamePair, Site> sites;
    std::vector<NameSlot*> open;  // annotations outside teams, outermost first
    bool is_in_team = false;

    bool is_in_call = false;
    uint64_t call_start_ns = 0;
    uint64_t previous_start_ns = 0;
    trace::Window polling{0, 0};  // the last run of polls that found nothing
    bool has_range_since_poll = false;
    std::vector<OpenSend> open_sends;   // the latest, by the low bits of their requests
    std::vector<OpenSend> ended_sends;  // by the call
    std::vector<Endpoint> endpoints;    // of the call
    uint64_t marks = 0;                 // of the call, also those whose peer is not in the trace

    uint64_t begun_ns = 0;  // when MPI_Init returned, or the share began
    uint64_t calls_ns = 0;
    uint64_t init_finalize_ns = 0;  // in MPI_Init and MPI_Finalize
  };

  NameSlot& slot_of(const trace::Label& label) {
    return memo_of(label, [&]() -> NameSlot& { return find_slot(label); });
  }

  NameSlot& find_slot(const trace::Label& label);
  NameSlot* enter(NameSlot& slot, uint64_t ns);
  void leave(NameSlot& slot, trace::Ending ending, bool has_ended);
  void leave_range(NameSlot& slot, uint64_t ns, bool has_ended);
  void leave_call(NameSlot& call, trace::Ending ending, bool has_ended);
  void note_message(const trace::MpiMark& mark, const uint64_t* args, Endpoint::Type type);
  void note_open_send(uint64_t request);
  void note_completion(uint64_t request);
  void wait_for_ended_sends();
  void cancel_send(const trace::MpiMark& mark, const uint64_t* args);
  [[nodiscard]] uint64_t channel_of(const trace::MpiMark& mark, const uint64_t* args) const;
  void note_collective(uint64_t communicator, uint64_t sequence, uint64_t size,
                       Endpoint::Type type);
  Site& site_of(NameSlot& call);
  void emit(const Endpoint& endpoint);

  Plan& plan_;
  trace::Window window_;
  const trace::Process& process_;
  const JobIndex::Job* job_ = nullptr;  // null unless the process is a rank
  uint64_t job_hash_ = 0;
  JobAccount account_;
  RankAccount rank_;
  BinWriter endpoints_;
  std::map<size_t, ThreadState> threads_;
  ThreadState* current_ = nullptr;
  std::string key_;
};

}  // namespace furrow::analysis
