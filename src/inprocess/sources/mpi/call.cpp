#include "inprocess/sources/mpi/call.h"

#include "common/model/mpi.h"
#include "inprocess/recorder/pause.h"
#include "inprocess/recorder/recorder.h"
#include "inprocess/sources/mpi/behaviours.h"

namespace furrow::mpi {
namespace {

int special_rank(int rank) {
  if (rank == library.abi.any_source) return kAnySource;
  if (rank == library.abi.proc_null) return kProcNull;
  return rank == library.abi.root ? kThisRoot : rank;
}

[[gnu::noinline]] void end_slowly(uint64_t result) {
  recorder::Recorder(Domain::kMpi).end_call(result);
}

[[gnu::noinline]] uint32_t define_site(const void* return_address) {
  recorder::Recorder(Domain::kMpi)
      .mark_regardless(ring::kCallSite, recorder::Subject::site(return_address));
  return recorder::this_thread->names.recall_site(ring::kCallSite, return_address);
}

}  // namespace

int Call::trace(const Function& function, Word* arguments, const void* return_address) {
  Call call(function, arguments);
  if (function.subject != Param::kNone) call.find_communicator();
  call.begin();
  if (call.is_recorded_ && call.form() == Form::kBlocking && communicators::world != nullptr)
    call.note_site(return_address);
  function.behaviour(call);
  call.end();
  return call.result_;
}

Handle Call::subject() const {
  switch (const Param param = function_.subject) {
    case Param::kCommunicator: return handle(param);
    case Param::kOldCommunicator: return handle_at(param);
    case Param::kOldFile: return word(param) != 0 ? *pointer<Word>(param) : 0;
    default: return word(param);
  }
}

inline void Call::find_communicator() {
  const Handle handle =
      function_.subject == Param::kCommunicator ? this->handle(Param::kCommunicator) : subject();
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
  if (function_.subject == Param::kFile) {
    arguments_[kBytesPlace] =
        library.bytes_of(count(Param::kSendCount), this->handle(Param::kSendType));
  }
}

inline void Call::write_args(uint64_t* args) const {
  const size_t count = function_.range.arg_count;
  const Word* const arguments = arguments_;
  for (size_t at = 0; at < count; ++at) {
    const Function::Argument argument = function_.recorded[at];
    int64_t value =
        static_cast<int64_t>(arguments[argument.place] << argument.shift) >> argument.shift;
    if (value < 0 && argument.is_rank) [[unlikely]] {
      value = special_rank(static_cast<int>(value));
    }
    args[at] = signed_arg(value);
  }
}

inline void Call::begin() {
  if (recorder::is_only_recorded(Domain::kMpi)) [[likely]] {
    time_ = ring::read_counter();
    is_recorded_ =
        recorder::quick_put(operation("call"), function_.range, time_, function_.range.arg_count,
                            [this](uint64_t* args) { write_args(args); });
    if (is_recorded_) [[likely]] {
      return;
    }
  }
  begin_slowly();
}

[[gnu::noinline]] void Call::begin_slowly() {
  std::array<uint64_t, Function::kMostRecorded> args{};
  write_args(args.data());
  is_recorded_ = recorder::Recorder(Domain::kMpi).begin_call(function_.range, 0, args.data());
  time_ = is_recorded_ ? now() : 0;
}

inline void Call::note_site(const void* return_address) {
  const recorder::Thread& thread = *recorder::this_thread;
  site_slot_ = thread.names.recall_site(ring::kCallSite, return_address);
  if (site_slot_ == recorder::NameCache::kMissing ||
      thread.unload_generation != recorder::unload_generation.load(std::memory_order_relaxed))
      [[unlikely]] {
    site_slot_ = define_site(return_address);
  }
  current_ = &ring::CurrentCall::in(*thread.ring.header());
}

inline void Call::end() {
  const uint64_t result = signed_arg(result_);
  if (!is_recorded_ || !recorder::is_only_recorded(Domain::kMpi) ||
      !recorder::quick_put_end(function_.range, time_, result)) [[unlikely]] {
    end_slowly(result);
  }
  if (is_holding_) {
    const Guard guard;
    communicators::release(*communicator_);
  } else if (communicator_ == nullptr && function_.subject != Param::kNone && result_ == kSuccess) {
    report_gap(
        "the messages and collectives of communicators from MPI's sessions, from "
        "MPI_Comm_get_parent or from a library's own extensions");
  }
}

[[gnu::noinline]] void Call::mark_slowly(const CallSpec& spec, const char* text,
                                         const uint64_t* args) const {
  recorder::Recorder(Domain::kMpi).mark_regardless(spec, text, is_recorded_ ? time_ : now(), args);
}

void Call::announce(const Communicator& ranks, uint64_t number) const {
  const std::array args = {number, signed_arg(ranks.size()), signed_arg(ranks.place)};
  mark_slowly(kCommunicator, "", args.data());
}

// The standard leaves every other level to the tool.
void behaviours::pause_or_resume(Call& call) {
  call.run();
  const int level = call.integer(Param::kLevel);
  if (level == 0 || level == 1) recorder::set_paused(0, level == 0);
}

}  // namespace furrow::mpi
