#include "sources/mpi/call.h"

#include "model/mpi.h"
#include "probe/calls.h"
#include "probe/recorder.h"

namespace furrow::mpi {
namespace {

int shown_rank(int rank) {
  if (rank >= 0) return rank;
  if (rank == library.abi.any_source) return kAnySource;
  if (rank == library.abi.proc_null) return kProcNull;
  return rank == library.abi.root ? kThisRoot : rank;
}

Ticks read_clock() {
  return probe::is_only_recorded(Domain::kMpi) ? ring::read_counter()
                                               : ring::read_clock(probe::session::settings().clock);
}

[[gnu::noinline]] bool begin_with_care(const CallSpec& range, const uint64_t* args) {
  return probe::Recorder(Domain::kMpi).begin_call(range, 0, args);
}

[[gnu::noinline]] void mark_with_care(const CallSpec& sort, const char* text, Ticks time,
                                      const uint64_t* args) {
  probe::Recorder(Domain::kMpi).mark_regardless(sort, text, time, args);
}

[[gnu::noinline]] void end_with_care(uint64_t result) {
  probe::Recorder(Domain::kMpi).end_call(result);
}

}  // namespace

int Call::trace(const Function& function, Word* arguments) {
  Call call(function, arguments);
  if (function.subject != Role::kNone) call.find_communicator();
  call.begin();
  function.row.behaviour(call);
  call.end();
  return call.result_;
}

Handle Call::subject() const {
  switch (const Role role = function_.subject) {
    case Role::kCommunicator: return handle(role);
    case Role::kOldCommunicator: return handle_at(role);
    case Role::kOldFile: return word(role) != 0 ? *pointer<Word>(role) : 0;
    default: return word(role);
  }
}

inline void Call::find_communicator() {
  const Handle handle = subject();
  if (handle == library.world) [[likely]] {
    communicator_ = communicators::world;
  } else if (communicators::world != nullptr) {
    const Guard guard;
    communicator_ = communicators::find(handle);
    is_holding_ = communicator_ != nullptr;
    if (is_holding_) communicators::hold(*communicator_);
  }
}

inline uint64_t Call::value_of(Function::Argument argument) const {
  const Word word = arguments_[argument.place];
  if (argument.shown == Shown::kInt) return signed_arg(static_cast<int>(word));
  if (argument.shown == Shown::kRank) return signed_arg(shown_rank(static_cast<int>(word)));
  if (argument.shown == Shown::kCommunicator) {
    return communicator_ != nullptr ? communicator_->number : kUnknownCommunicator;
  }
  if (argument.shown == Shown::kLong) return word;
  if (communicator_ == nullptr) return 0;
  return library.bytes_of(count(Role::kSendCount), handle(Role::kSendType));
}

inline void Call::begin() {
  const CallSpec& range = function_.range;
  std::array<uint64_t, Function::kMostShown> args;  // NOLINT(*-member-init)
  for (size_t at = 0; at < range.arg_count; ++at) args[at] = value_of(function_.shown[at]);
  if (probe::is_only_recorded(Domain::kMpi)) [[likely]] {
    time_ = ring::read_counter();
    is_recorded_ =
        probe::quick_put(operation("call"), range, time_, {args.data(), range.arg_count});
    if (is_recorded_) return;
  }
  is_recorded_ = begin_with_care(range, args.data());
  if (is_recorded_) time_ = read_clock();
}

bool Call::run() {
  result_ = function_.row.forward(function_.original, arguments_);
  if (is_recorded_) time_ = read_clock();
  return result_ == kSuccess;
}

inline void Call::end() {
  const uint64_t result = signed_arg(result_);
  if (!is_recorded_ || !probe::is_only_recorded(Domain::kMpi) ||
      !probe::quick_put_end(function_.range, time_, result)) [[unlikely]] {
    end_with_care(result);
  }
  if (is_holding_) {
    const Guard guard;
    communicators::release(*communicator_);
  } else if (communicator_ == nullptr && function_.subject != Role::kNone && result_ == kSuccess) {
    report_gap(
        "the messages and collectives of communicators from MPI's sessions, from "
        "MPI_Comm_get_parent or from a library's own extensions");
  }
}

void Call::put_mark(const CallSpec& sort, const char* text, std::span<const uint64_t> args) const {
  if (!probe::quick_put(operation("described_mark"), sort, time_, args)) [[unlikely]] {
    mark_with_care(sort, text, time_, args.data());
  }
}

void Call::announce(const Communicator& ranks, uint64_t number) const {
  const std::array args = {number, signed_arg(ranks.size()), signed_arg(ranks.place)};
  mark_with_care(kCommunicator, "", is_recorded_ ? time_ : read_clock(), args.data());
}

}  // namespace furrow::mpi
