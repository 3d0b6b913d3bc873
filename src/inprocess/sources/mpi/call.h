#pragma once

#include "common/model/event.h"
#include "common/model/mpi_requests.h"
#include "common/ring/current_call.h"
#include "inprocess/recorder/calls.h"
#include "inprocess/sources/mpi/communicator.h"
#include "inprocess/sources/mpi/functions.h"

namespace furrow::mpi {

// One call of the program: its arguments by what they are for, its range, and the marks in that
// range. The clock is read before the library's function and after it; a mark gets the latest
// reading.
class Call {
 public:
  static int trace(const Function& function, Word* arguments, const void* return_address);

  // Passes it to the library, and returns whether it succeeded.
  bool run() {
    ring::CurrentCall* const current = current_;
    if (current != nullptr) {
      current->state.store(ring::CurrentCall::state_of(site_slot_, awaited_),
                           std::memory_order_release);
    }
    result_ = function_.forward(function_.original, arguments_);
    if (current != nullptr) current->state.store(0, std::memory_order_relaxed);
    read_clock();
    return result_ == kSuccess;
  }
  [[nodiscard]] int result() const { return result_; }
  // Moves later marks, and the end of the call, to now.
  void read_clock() {
    if (is_recorded_) time_ = now();
  }

  // Before `run`. The trace gets it only if the call stalls.
  void await(PendingKind kind, uint64_t communicator, int peer, int tag, uint64_t sequence,
             uint64_t bytes = 0) {
    if (current_ == nullptr || awaited_++ >= current_->pending.size()) return;
    const auto some_bytes = static_cast<uint32_t>(std::min<uint64_t>(bytes, UINT32_MAX));
    current_->pending[awaited_ - 1] = {communicator, sequence,   peer,
                                       tag,          some_bytes, static_cast<uint32_t>(kind)};
  }

  // Recorded if the call is.
  template <typename... Numbers>
  void mark(const CallSpec& spec, const char* text, Numbers... args) const {
    const auto fill = [&](uint64_t* words) { ((*words++ = static_cast<uint64_t>(args)), ...); };
    if (is_recorded_ && !recorder::quick_put(operation("described_mark"), spec, time_,
                                             sizeof...(args), fill)) [[unlikely]] {
      mark_slowly(spec, text, std::array{static_cast<uint64_t>(args)...}.data());
    }
  }
  // Tells of a new communicator with those ranks. Later events rely on it, so it is never left out.
  void announce(const Communicator& ranks, uint64_t number) const;

  [[nodiscard]] const Function& function() const { return function_; }
  [[nodiscard]] Form form() const { return function_.form; }
  // Null if it has none, or one that is not known.
  [[nodiscard]] Communicator* communicator() const { return communicator_; }
  [[nodiscard]] Handle subject() const;

  [[nodiscard]] bool has(Param param) const { return function_.has(param); }
  [[nodiscard]] Word& word(Param param) const {
    return arguments_[function_.places[static_cast<size_t>(param)]];
  }
  [[nodiscard]] int integer(Param param) const { return static_cast<int>(word(param)); }
  [[nodiscard]] int64_t count(Param param) const {
    return function_.is_large ? static_cast<int64_t>(word(param)) : integer(param);
  }
  [[nodiscard]] Handle handle(Param param) const { return library.abi.handle_in(word(param)); }
  template <typename Value = void>
  [[nodiscard]] const Value* pointer(Param param) const {
    return reinterpret_cast<const Value*>(word(param));
  }
  // 0 if the parameter is null.
  [[nodiscard]] Handle handle_at(Param param, size_t index = 0) const {
    return word(param) != 0 ? library.abi.handle_at(pointer(param), index) : 0;
  }

  // Has the status written to `room`, if the program passed MPI_STATUS_IGNORE.
  void require_status(Param statuses, AnyStatus* room) const {
    if (word(statuses) == library.abi.status_ignore) word(statuses) = reinterpret_cast<Word>(room);
  }

 private:
  Call(const Function& function, Word* arguments) : function_(function), arguments_(arguments) {}

  static Ticks now() {
    const bool is_system =
        (recorder::gate::listeners(Domain::kMpi) & recorder::gate::kSystemClock) != 0;
    return is_system ? ring::monotonic_ns() : ring::read_counter();
  }

  void find_communicator();
  void write_args(uint64_t* args) const;
  void begin();
  void begin_slowly();
  void note_site(const void* return_address);
  void mark_slowly(const CallSpec& spec, const char* text, const uint64_t* args) const;
  void end();

  const Function& function_;
  Word* arguments_;
  Communicator* communicator_ = nullptr;
  ring::CurrentCall* current_ = nullptr;  // null unless it is recorded, and may block
  uint32_t site_slot_ = 0;
  uint32_t awaited_ = 0;
  Ticks time_ = 0;
  int result_ = kSuccess;
  bool is_recorded_ = false;
  bool is_holding_ = false;
};

// A signed number as an argument of an event.
constexpr uint64_t signed_arg(int64_t number) { return static_cast<uint64_t>(number); }

}  // namespace furrow::mpi
