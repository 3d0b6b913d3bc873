#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/ledger/ledger.h"
#include "analysis/ledger/plan.h"
#include "analysis/ranks/halves.h"
#include "trace/mpi_marks.h"
#include "trace/request_marks.h"

namespace furrow::analysis {

// Books the time that one share of a rank spends in MPI, and notes its halves of messages and
// collectives.
class RankKeeper {
 public:
  RankKeeper(Plan& plan, const trace::Share& share, size_t bins);
  RankKeeper(const RankKeeper&) = delete;
  RankKeeper& operator=(const RankKeeper&) = delete;

  void next_chunk(const trace::Thread& thread);
  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* /*parent*/) {
    Known& known = known_of(*range.label);
    if (known.sort != Sort::kOther) range.memo = enter(known, range.start_ns);
  }
  void end(const trace::Thread& /*thread*/, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    if (range.memo != nullptr) leave(*static_cast<Known*>(range.memo), ending, true);
  }
  void suspend(const trace::Thread& /*thread*/, const trace::Range& range) {
    if (range.memo != nullptr) leave(*static_cast<Known*>(range.memo), {window_.to_ns}, false);
  }
  void span(const trace::Thread& /*thread*/, const trace::Event& /*event*/,
            trace::Ending /*ending*/) {}
  void mark(const trace::Thread& thread, const trace::Event& event);
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*event*/) {}

  JobLedger& close();
  Parcels take_halves() { return std::move(halves_); }

 private:
  enum class Sort : uint8_t { kOther, kCall, kAnnotation, kTeam };

  struct Site {
    uint64_t id = 0;
    uint64_t ended_ns = 0;
  };

  // A place, on one thread.
  struct Known {
    const Place* place = nullptr;
    Role role{};
    Sort sort{};
    trace::MpiMark mark{};
    trace::RequestMark request{};

    Site* site = nullptr;  // of a call: the last that it used
    const Known* site_within = nullptr;

    RangeTime time{};  // of the rest
    bool is_open = false;
    uint64_t start_ns = 0;
    uint64_t calls_before_ns = 0;
    uint64_t bookends_before_ns = 0;
  };

  struct OpenSend {
    uint64_t request = 0;
    uint64_t channel = 0;
    uint64_t sequence = 0;
  };

  struct ThreadState {
    bool is_lead = false;
    uint64_t who = 0;
    std::unordered_map<std::string, Known> known;
    std::map<PlacePair, Site> sites;
    std::vector<Known*> open;  // annotations outside teams, outermost first
    bool is_in_team = false;

    bool is_in_call = false;
    uint64_t call_start_ns = 0;
    uint64_t previous_start_ns = 0;
    trace::Window polling{0, 0};  // the last run of calls that asked in vain
    bool has_range_since_poll = false;
    std::vector<OpenSend> open_sends;   // the latest, by the low bits of their requests
    std::vector<OpenSend> ended_sends;  // by the call
    std::vector<Half> halves;           // of the call
    uint64_t marks = 0;                 // the same, with those whose other half is not in the trace

    uint64_t begun_ns = 0;  // when MPI_Init returned, or the share began
    uint64_t calls_ns = 0;
    uint64_t bookends_ns = 0;  // in MPI_Init and MPI_Finalize
  };

  Known& known_of(const trace::Label& label) {
    if (label.memo == nullptr) [[unlikely]] {
      label.memo = &meet(label);
    }
    return *static_cast<Known*>(label.memo);
  }

  Known& meet(const trace::Label& label);
  Known* enter(Known& known, uint64_t ns);
  void leave(Known& known, trace::Ending ending, bool has_ended);
  void leave_range(Known& known, uint64_t ns, bool has_ended);
  void leave_call(Known& call, trace::Ending ending, bool has_ended);
  void note_message(const trace::MpiMark& mark, const uint64_t* args, Half::Type type);
  void note_open_send(uint64_t request);
  void note_completion(uint64_t request);
  void wait_for_ended_sends();
  void take_back(const trace::MpiMark& mark, const uint64_t* args);
  [[nodiscard]] uint64_t channel_of(const trace::MpiMark& mark, const uint64_t* args) const;
  void note_collective(uint64_t communicator, uint64_t sequence, uint64_t size, Half::Type type);
  Site& site_of(Known& call);
  void post(const Half& half);

  Plan& plan_;
  trace::Window window_;
  const trace::Process& process_;
  const Roster::Job* job_ = nullptr;  // null unless the process is a rank
  uint64_t job_hash_ = 0;
  JobLedger ledger_;
  RankAccount rank_;
  Parcels halves_;
  std::map<size_t, ThreadState> threads_;
  ThreadState* current_ = nullptr;
  std::string key_;
};

}  // namespace furrow::analysis
