// The calls that start, complete, cancel and free requests.
#include "inprocess/sources/mpi/behaviours.h"
#include "inprocess/sources/mpi/requests.h"

namespace furrow::mpi {
namespace {

using Kind = Request::Kind;

// What a call did with one of the requests that it was given.
struct Outcome {
  Request* request;  // null unless it is followed
  bool is_over;
  bool is_cancelled;  // a send
  Envelope message;
};

size_t request_count(const Call& call) {
  if (!call.has(Param::kRequestCount)) return 1;
  return static_cast<size_t>(std::max(call.integer(Param::kRequestCount), 0));
}

Handle request_at(const Call& call, size_t index) {
  return call.has(Param::kRequestValue) ? call.handle(Param::kRequestValue)
                                        : call.handle_at(Param::kRequests, index);
}

// Needs a Guard.
Request* unclaimed_request(const Call& call, size_t index) {
  Request* const request = requests::find(request_at(call, index));
  return request != nullptr && !request->is_claimed ? request : nullptr;
}

// What is followed among a call's requests.
struct Claim {
  bool has_any = false;
  bool needs_statuses = false;
};

Claim claim_active(Call& call, std::span<Outcome> outcomes) {
  const Guard guard;
  if (requests::are_none()) return {};
  Claim claim;
  for (size_t index = 0; index < outcomes.size(); ++index) {
    Request* request = unclaimed_request(call, index);
    if (request != nullptr && !request->is_active) request = nullptr;
    outcomes[index].request = request;
    if (request == nullptr) continue;
    outcomes[index].is_over = outcomes[index].is_cancelled = false;
    outcomes[index].message = kNoMessage;
    request->is_claimed = claim.has_any = true;
    claim.needs_statuses |= request->needs_status();
    request->be_awaited_by(call);
    if (request->receive != nullptr) request->receive->request = 0;
  }
  return claim;
}

void note_status(Outcome& outcome, const Status& status) {
  outcome.is_over = true;
  if (outcome.request->kind == Kind::kReceive) {
    outcome.message = outcome.request->message_in(status);
  } else if (outcome.request->kind == Kind::kSend && outcome.request->is_cancelling &&
             status.is_cancelled) {
    outcome.is_cancelled = true;
    report_gap(
        "that a request was cancelled; after a send, messages with its tag are paired wrongly");
  }
}

// Reads what any wait or test gave back.
void note_completions(const Call& call, Param statuses, std::span<Outcome> outcomes) {
  const bool has_errors = library.class_of(call.result()) == library.abi.err_in_status;
  if (!has_errors) {
    if (!library.has_matched(call.result())) return;
    if (call.has(Param::kFlag) && *call.pointer<int>(Param::kFlag) == 0) return;
  }
  const int* const indices = call.pointer<int>(Param::kIndices);
  size_t count = statuses == Param::kStatuses ? outcomes.size() : 1;
  if (call.has(Param::kIndexCount)) {
    count = static_cast<size_t>(std::max(*call.pointer<int>(Param::kIndexCount), 0));
  }
  for (size_t at = 0; at < count; ++at) {
    const size_t index = indices != nullptr ? static_cast<size_t>(indices[at]) : at;
    if (index >= outcomes.size() || outcomes[index].request == nullptr) continue;
    const Status status = library.abi.status_at(call.pointer(statuses), at);
    if (!has_errors || library.has_matched(status.error)) note_status(outcomes[index], status);
  }
}

// Needs a Guard.
void settle(Call& call, std::span<Outcome> outcomes) {
  for (size_t index = 0; index < outcomes.size(); ++index) {
    Outcome& outcome = outcomes[index];
    if (outcome.request == nullptr) continue;
    Request& request = *outcome.request;
    request.is_claimed = false;
    // One that fails is freed, by Open MPI even if it is persistent.
    if (request_at(call, index) != request.handle) {
      outcome.is_over = true;
      request.is_persistent = false;
    }
    if (request.receive == nullptr) continue;
    if (outcome.is_over) {
      messages::learn(*request.receive, outcome.message);
    } else {
      request.receive->request = request.handle_to_ask_about();
    }
  }
  for (const Outcome& outcome : outcomes) {
    if (outcome.request == nullptr || !outcome.is_over) continue;
    Request& request = *outcome.request;
    if (request.receive != nullptr)
      messages::finish(call, *std::exchange(request.receive, nullptr));
    request.end_send(call, outcome.is_cancelled);
    if (request.kind == Kind::kCollective) {
      request.collective.mark(call, *request.communicator);
      ++request.collective.sequence;
    }
    request.is_active = request.is_cancelling = false;
    if (!request.is_persistent) requests::remove(request);
  }
}

// Once a request has failed, Open MPI's MPI_Waitall returns at once, and what it returns depends on
// whether it was asked for statuses. So there they are taken beforehand. Returns whether they were.
bool note_early_failure(const Call& call, std::span<Outcome> outcomes) {
  if (library.status_offset == 0 || !call.has(Param::kStatuses) || call.has(Param::kFlag) ||
      call.has(Param::kIndices) || call.word(Param::kStatuses) != library.abi.status_ignore)
    return false;
  const auto status_of = [](const Outcome& outcome) {
    return outcome.request != nullptr ? library.status_in(outcome.request->handle) : std::nullopt;
  };
  const auto has_failed = [&](const Outcome& outcome) {
    const std::optional<Status> status = status_of(outcome);
    return status && status->error != kSuccess;
  };
  if (std::ranges::none_of(outcomes, has_failed)) return false;
  for (Outcome& outcome : outcomes) {
    const std::optional<Status> status = status_of(outcome);
    if (status && library.has_matched(status->error)) note_status(outcome, *status);
  }
  return true;
}

void run_completion(Call& call, std::span<Outcome> outcomes, Param statuses, AnyStatus* room) {
  const Claim claim = claim_active(call, outcomes);
  if (!claim.has_any) return behaviours::plain(call);
  const bool asks = claim.needs_statuses && !note_early_failure(call, outcomes);
  if (asks) call.require_status(statuses, room);
  call.run();
  if (asks) note_completions(call, statuses, outcomes);
  const Guard guard;
  settle(call, outcomes);
}

}  // namespace

[[gnu::flatten]] void behaviours::complete(Call& call) {
  Outcome outcome;
  AnyStatus room;
  run_completion(call, {&outcome, 1}, Param::kStatus, &room);
}

[[gnu::flatten]] void behaviours::complete_several(Call& call) {
  const Scratch<Outcome> outcomes(request_count(call));
  const Param statuses = call.has(Param::kStatuses) ? Param::kStatuses : Param::kStatus;
  const Scratch<AnyStatus> room(statuses == Param::kStatuses ? outcomes.size() : 1);
  if (room.size() == 0) return plain(call);
  run_completion(call, outcomes, statuses, room.begin());
}

void behaviours::start(Call& call) {
  struct Start {
    Request* request;
    uint64_t count;  // the postings before a receive
  };
  const Scratch<Start> starts(request_count(call));
  {
    const Guard guard;
    for (size_t index = 0; index < starts.size(); ++index) {
      Request* const request = unclaimed_request(call, index);
      starts[index] = {};
      if (request == nullptr || !request->is_persistent || request->is_active) continue;
      request->is_claimed = true;
      starts[index] = {request, request->communicator->postings};
      if (request->kind != Kind::kSend) continue;
      request->send_number = messages::new_request_number();
      request->send_sequence =
          messages::send(call, *request->communicator, request->envelope, request->send_number);
    }
  }
  const bool has_started = call.run();

  const Guard guard;
  uint64_t posted = 0;
  for (size_t index = 0; index < starts.size(); ++index) {
    if (starts[index].request == nullptr) continue;
    Request& request = *starts[index].request;
    Communicator& communicator = *request.communicator;
    const uint64_t count = starts[index].count;
    request.is_claimed = false;
    // Open MPI gives a new handle to a send whose last message is still on its way.
    if (const Handle handle = request_at(call, index); handle != request.handle) {
      requests::move(request, handle);
    }
    request.is_active = has_started;
    if (request.kind == Kind::kSend) {
      if (has_started) continue;
      request.send_number = 0;
      messages::unsend(call, communicator, request.envelope, request.send_sequence);
    } else if (has_started && request.kind == Kind::kReceive) {
      // Both libraries start them in the order of the array.
      request.post_receive(call, std::min(count + posted++, communicator.postings));
    } else if (has_started) {
      call.mark(kJoin, "", request.collective.number, request.collective.sequence);
    }
  }
}

// First, since a thread that waits for the request may free it as soon as it is cancelled.
void behaviours::cancel(Call& call) {
  const Handle handle = call.handle_at(Param::kRequests);
  {
    const Guard guard;
    if (Request* const request = requests::find(handle)) {
      if (request->receive != nullptr) request->receive->is_certain = false;
      request->is_cancelling = true;
    }
  }
  call.run();
}

void behaviours::free_request(Call& call) {
  Request* request = nullptr;
  {
    const Guard guard;
    request = unclaimed_request(call, 0);
    if (request != nullptr) request->is_claimed = true;
  }
  if (request == nullptr) return plain(call);
  Receive* const receive = request->receive;
  const std::optional status =
      receive != nullptr ? library.status_of(request->handle) : std::nullopt;
  const Envelope message = status ? request->message_in(*status) : kNoMessage;
  const bool is_freed = call.run();

  const Guard guard;
  request->is_claimed = false;
  if (!is_freed) return;
  request->end_send(call, false);
  if (receive != nullptr) {
    receive->is_freed = !status;
    if (status) {
      messages::learn(*receive, message);
    } else if (receive->is_certain) {
      report_gap("the arrival of messages whose requests were freed early");
      receive->is_silent = true;
    } else {
      report_gap("what freed wildcard receives took, so later messages may be paired wrongly");
      messages::learn(*receive, kNoMessage);
    }
    messages::finish(call, *receive);
  }
  requests::remove(*request);
}

}  // namespace furrow::mpi
