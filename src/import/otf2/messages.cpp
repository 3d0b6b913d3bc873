#include "import/otf2/messages.h"

#include "base/text.h"
#include "common/model/mpi_requests.h"
#include "import/limits.h"
#include "trace/read/known_names.h"

namespace furrow::import::otf2 {
namespace {

// The order of mpi::kRequestedMessageArgs.
enum MessageArg : uint8_t { kBytes, kPeer, kTag, kCommunicator, kSequence, kRequest };

constexpr auto kAny = static_cast<uint64_t>(int64_t{mpi::kAnyValue});

}  // namespace

Messages::Messages(Cursor& at)
    : at_(at), messages_(at.recording.scratch()), collectives_(at.recording.scratch()) {}

bool Messages::take(const Record& event) {
  if (std::exchange(process_, at_.track.process) != at_.track.process) {
    communicators_.clear();
    request_count_ = 0;
  }
  switch (event.kind) {
    case Kind::kMpiSend:
    case Kind::kMpiIsend:
    case Kind::kMpiRecv:
    case Kind::kMpiIrecv: take_message(event); break;
    case Kind::kMpiIrecvRequest: take_post(event); break;
    case Kind::kMpiIsendComplete:
    case Kind::kMpiRequestCancelled: take_completion(event); break;
    case Kind::kNonBlockingCollectiveRequest: open_request(event, event[0]); break;
    case Kind::kMpiCollectiveEnd:
    case Kind::kNonBlockingCollectiveComplete:
      take_collective(event, communicator(event[1]), 2);
      break;
    default: return take_one_sided(event);
  }
  return true;
}

LabelId Messages::label_of(const CallSpec& spec, std::string_view function) {
  LabelId& id = labels_[{&spec, function}];
  if (id != LabelId{}) return id;
  trace::StoredOperation operation(spec.domain, Shape::kMark, spec.name, spec.args, spec.role);
  std::string text = spec.name;
  if (!function.empty()) {
    text.append(": ").append(function.substr(0, kMaxTagBytes));
    const auto info = std::make_shared<trace::OperationInfo>(
        trace::OperationInfo{std::string(name_of(spec.domain)), spec.name, "", Shape::kMark, {}});
    trace::Label named;
    named.operation = info;
    named.name = text;
    trace::infer_role(named, *info);
    operation.detail = info->detail;
  }
  return id = at_.recording.label(at_.recording.operation(operation), text);
}

uint64_t Messages::own_rank() const {
  return process_->rank.is_known() ? process_->rank.number : 0;
}

// Null unless it is one of MPI's, and has this rank. A window counts as another communicator.
const Messages::Communicator* Messages::communicator(uint64_t comm,
                                                     std::optional<uint64_t> window) {
  const Definitions& definitions = at_.definitions;
  const Comm* known = definitions.comms.get(comm);
  if (known == nullptr) return nullptr;
  constexpr uint64_t kFirstWindow = uint64_t{1} << 33;
  uint64_t id = window ? kFirstWindow + *window : mpi::kUnknownCommunicator + 1 + comm;
  const auto [entry, is_new] = communicators_.try_emplace(id);
  if (is_new) {
    constexpr std::string_view kOwnName = "communicator ";
    const std::string_view name = window ? "" : definitions.text(known->name);
    if (name == "MPI_COMM_WORLD") id = mpi::kWorld;
    if (definitions.is_by_furrow && name.starts_with(kOwnName))
      read_number(name.substr(kOwnName.size()), id);
    entry->second = describe(*known, id);
  }
  return entry->second ? &*entry->second : nullptr;
}

std::optional<Messages::Communicator> Messages::describe(const Comm& comm, uint64_t id) {
  const Definitions& definitions = at_.definitions;
  const Group* own = definitions.groups.get(comm.group);
  const Group* peers = definitions.groups.get(comm.other_group.value_or(comm.group));
  if (own == nullptr || peers == nullptr || own->paradigm != OTF2_PARADIGM_MPI) return std::nullopt;
  if (definitions.is_by_furrow) return Communicator{id, peers, own->members.size()};
  if (!process_->rank.is_known()) return std::nullopt;

  const auto place_in = [this](const Group* group) {
    if (group->type == OTF2_GROUP_TYPE_COMM_SELF) return uint64_t{0};
    if (own_rank() < group->members.size() && group->members[own_rank()] == own_rank())
      return own_rank();
    return static_cast<uint64_t>(std::ranges::find(group->members, own_rank()) -
                                 group->members.begin());
  };
  const auto size_of = [](const Group* group) -> uint64_t {
    return group->type == OTF2_GROUP_TYPE_COMM_SELF ? 1 : group->members.size();
  };
  if (place_in(own) == size_of(own)) std::swap(own, peers);
  if (place_in(own) == size_of(own)) return std::nullopt;
  const uint64_t size = size_of(own) + (comm.other_group ? size_of(peers) : 0);
  if (id != mpi::kWorld)
    at_.mark(label_of(mpi::kCommunicator), std::array{id, size, place_in(own)});
  return Communicator{id, peers, size};
}

std::optional<uint64_t> Messages::world_rank(const Communicator& in, uint64_t rank) const {
  if (in.peers->type == OTF2_GROUP_TYPE_COMM_SELF) return own_rank();
  return at_.definitions.participant(*in.peers, rank);
}

Messages::Start Messages::start_now() {
  const Visit* call = at_.open.empty() ? nullptr : &at_.open.back();
  const bool is_call = call != nullptr && is_mpi_call(call->role);
  return {at_.time, order_++, at_.closes(),
          is_call ? at_.definitions.text(call->region->name) : ""};
}

// Writers number requests in their own ways, or give their addresses.
Messages::Request& Messages::open_request(const Record& event, uint64_t id) {
  auto former = requests_.find(id);
  if (former == requests_.end() && requests_.size() == kMostOpenPairs) former = requests_.begin();
  if (former != requests_.end()) close(requests_.extract(former).mapped());
  return requests_[id] = {event.kind, start_now(),
                          at_.definitions.is_by_furrow ? id : ++request_count_};
}

void Messages::take_message(const Record& event) {
  const Communicator* in = communicator(event[1]);
  const std::optional<uint64_t> peer = in == nullptr ? std::nullopt : world_rank(*in, event[0]);
  if (!peer) return at_.count_undefined();
  const bool is_send = event.kind == Kind::kMpiSend || event.kind == Kind::kMpiIsend;
  const auto tag = static_cast<uint64_t>(int64_t{static_cast<int32_t>(event[2])});
  Mark mark{&at_.thread(),
            label_of(is_send ? mpi::kSend : mpi::kReceive),
            at_.time,
            at_.closes() ? 1U : 0U,
            {event[3], *peer, tag, in->id}};
  // Furrow's export has it, and it is right even in a part of a trace.
  const std::optional<uint64_t> sequence =
      at_.definitions.is_by_furrow ? at_.definitions.attribute(event, "sequence") : std::nullopt;

  Start start = start_now();
  if (event.kind == Kind::kMpiIsend) {
    Request& request = open_request(event, event[4]);
    mark.label = label_of(mpi::kRequestedSend);
    mark.args[kRequest] = request.number;
    if (!sequence) {
      request.send = mark;
      return;
    }
  } else if (const auto open = requests_.find(event[4]);
             event.kind == Kind::kMpiIrecv && open != requests_.end() &&
             open->second.kind == Kind::kMpiIrecvRequest) {
    // Receives are matched in the order in which they were posted.
    const Request request = requests_.extract(open).mapped();
    if (!sequence) tell_post(request, *peer, tag, in->id);
    mark.label = label_of(mpi::kRequestedReceive);
    mark.args[kRequest] = request.number;
    start = request.start;
  }
  if (!sequence) return add_message(mark, is_send, start);
  mark.args[kSequence] = *sequence;
  at_.mark(mark.label, mark.args);
}

void Messages::take_post(const Record& event) {
  Request& request = open_request(event, event[0]);
  const auto given = [&](std::string_view name) { return at_.definitions.attribute(event, name); };
  if (!at_.definitions.is_by_furrow || !given("peer")) return;
  tell_post(request, *given("peer"), given("tag").value_or(kAny),
            given("communicator").value_or(mpi::kUnknownCommunicator));
  request.is_told = true;
}

void Messages::take_completion(const Record& event) {
  const auto open = requests_.extract(event[0]);
  if (open.empty()) return;
  Request& request = open.mapped();
  const bool is_cancelled = event.kind == Kind::kMpiRequestCancelled;
  if (is_cancelled) request.send.reset();
  close(request);
  at_.mark(label_of(mpi::kComplete), std::array{request.number, uint64_t{is_cancelled}});
}

void Messages::add_message(const Mark& mark, bool is_send, const Start& start) {
  const auto [from, to] =
      is_send ? std::pair(own_rank(), mark.args[kPeer]) : std::pair(mark.args[kPeer], own_rank());
  messages_.add({Pairing::channel_of({from, to, mark.args[kTag], mark.args[kCommunicator]}), 2,
                 is_send ? 0U : 1U, 0, start.time, start.order, mark.time >= at_.first_gap},
                mark);
}

void Messages::tell_post(const Request& request, uint64_t peer, uint64_t tag, uint64_t in) {
  if (request.is_told) return;
  at_.recording.mark(at_.thread(), label_of(mpi::kPost), request.start.time,
                     std::array{request.number, peer, tag, in}, request.start.closes);
}

// For a request of which nothing more will be known.
void Messages::close(const Request& request) {
  if (request.send) add_message(*request.send, true, request.start);
  if (request.kind == Kind::kMpiIrecvRequest)
    tell_post(request, kAny, kAny, mpi::kUnknownCommunicator);
}

void Messages::end_location() {
  for (const auto& [id, request] : std::exchange(requests_, {})) close(request);
}

void Messages::finish() {
  uint64_t unpaired = 0;
  messages_.drain<Mark>([&](Mark mark, Pairing::Match match) {
    mark.args[kSequence] = match.sequence;
    at_.recording.mark(*mark.thread, mark.label, mark.time, mark.args, mark.closes != 0);
    unpaired += match.is_paired ? 0 : 1;
  });
  at_.recording.left_out(
      "the pairing of sends and receives whose two ranks do not have the same number of them, or "
      "had switched measurement off; waits for them are not found",
      unpaired);
  finish_collectives();
}

}  // namespace furrow::import::otf2
