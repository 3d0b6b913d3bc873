#include "sources/mpi/call.h"

#include "model/mpi.h"
#include "probe/pause.h"
#include "probe/recorder.h"
#include "sources/mpi/behaviours.h"

namespace furrow::mpi {
namespace {

int special_rank(int rank) {
  if (rank == library.abi.any_source) return kAnySource;
  if (rank == library.abi.proc_null) return kProcNull;
  return rank == library.abi.root ? kThisRoot : rank;
}

[[gnu::noinline]] void end_with_care(uint64_t result) {
  probe::Recorder(Domain::kMpi).end_call(result);
}

[[gnu::noinline]] uint32_t define_site(const void* return_address) {
  probe::Recorder(Domain::kMpi)
      .mark_regardless(ring::kCallSite, probe::Subject::site(return_address));
  return probe::this_thread->names.recall_site(ring::kCallSite, return_address);
}

}  // namespace

int Call::trace(const Function& function, Word* arguments, const void* return_address) {
  Call call(function, arguments);
  if (function.subject != Role::kNone) call.find_communicator();
  call.begin();
  if (call.is_recorded_ && call.form() == Form::kBlocking && communicators::world != nullptr)
    call.note_site(return_address);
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
  const Handle handle =
      function_.subject == Role::kCommunicator ? this->handle(Role::kCommunicator) : subject();
  if (handle == library.world) [[likely]] {
    communicator_ = communicators::world;
  } else if (communicators::world != nullptr) {
    const Guard guard;
    communicator_ = communicators::find(handle);
    is_holding_ = communicator_ != nullptr;
    if (is_holding_) communicators::hold(*communicator_);
  }
  if (communicator_ == nullptr) return;
  arguments_[kNumberPlace] = communicator_->number;
  if (function_.subject == Role::kFile) {
    arguments_[kBytesPlace] =
        library.bytes_of(count(Role::kSendCount), this->handle(Role::kSendType));
  }
}

inline void Call::write_args(uint64_t* args) const {
  const size_t count = function_.range.arg_count;
  const Word* const arguments = arguments_;
  for (size_t at = 0; at < count; ++at) {
    const Function::Argument shown = function_.shown[at];
    int64_t value = static_cast<int64_t>(arguments[shown.place] << shown.shift) >> shown.shift;
    if (value < 0 && shown.is_rank) [[unlikely]] {
      value = special_rank(static_cast<int>(value));
    }
    args[at] = signed_arg(value);
  }
}

inline void Call::begin() {
  if (probe::is_only_recorded(Domain::kMpi)) [[likely]] {
    time_ = ring::read_counter();
    is_recorded_ =
        probe::quick_put(operation("call"), function_.range, time_, function_.range.arg_count,
                         [this](uint64_t* args) { write_args(args); });
    if (is_recorded_) [[likely]] {
      return;
    }
  }
  begin_with_care();
}

[[gnu::noinline]] void Call::begin_with_care() {
  std::array<uint64_t, Function::kMostShown> args{};
  write_args(args.data());
  is_recorded_ = probe::Recorder(Domain::kMpi).begin_call(function_.range, 0, args.data());
  time_ = is_recorded_ ? now() : 0;
}

inline void Call::note_site(const void* return_address) {
  const probe::Thread& thread = *probe::this_thread;
  site_slot_ = thread.names.recall_site(ring::kCallSite, return_address);
  if (site_slot_ == probe::NameCache::kMissing ||
      thread.unload_generation != probe::unload_generation.load(std::memory_order_relaxed))
      [[unlikely]] {
    site_slot_ = define_site(return_address);
  }
  current_ = &ring::CurrentCall::in(*thread.ring.header());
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

[[gnu::noinline]] void Call::mark_with_care(const CallSpec& sort, const char* text,
                                            const uint64_t* args) const {
  probe::Recorder(Domain::kMpi).mark_regardless(sort, text, is_recorded_ ? time_ : now(), args);
}

void Call::announce(const Communicator& ranks, uint64_t number) const {
  const std::array args = {number, signed_arg(ranks.size()), signed_arg(ranks.place)};
  mark_with_care(kCommunicator, "", args.data());
}

// The standard leaves every other level to the tool.
void behaviours::pause_or_resume(Call& call) {
  call.run();
  const int level = call.integer(Role::kLevel);
  if (level == 0 || level == 1) probe::set_paused(0, level == 0);
}

}  // namespace furrow::mpi
