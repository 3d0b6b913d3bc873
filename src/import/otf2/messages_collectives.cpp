// The part of Messages for collectives and one-sided transfers.
#include "common/model/mpi_requests.h"
#include "import/otf2/messages.h"

namespace furrow::import::otf2 {
namespace {

// With no sequence and no size, so that nothing matches it.
constexpr CallSpec kUnpairedCollective = {
    Domain::kMpi,     4, 0, mpi::kCollective.name, "u bytes,u received_bytes,s root,u communicator",
    Role::kCollective};

constexpr size_t kCollectiveSequence = 4;

}  // namespace

// The sizes follow the root, and the request follows those.
void Messages::take_collective(const Record& event, const Communicator* in, size_t root_at) {
  if (in == nullptr) return at_.count_undefined();
  // Score-P has them make and destroy the world. Analyses go by these calls' roles.
  if (!at_.open.empty() && is_any_of(at_.open.back().role, Role::kJobStart, Role::kJobEnd)) return;

  auto root = static_cast<uint64_t>(mpi::kNoRoot);
  if (event[root_at] == OTF2_COLLECTIVE_ROOT_SELF) root = own_rank();
  if (event[root_at] < OTF2_COLLECTIVE_ROOT_THIS_GROUP)
    root = world_rank(*in, event[root_at]).value_or(root);
  Mark mark{&at_.thread(),
            {},
            at_.time,
            at_.closes() ? 1U : 0U,
            {event[root_at + 1], event[root_at + 2], root, in->id, 0, in->size}};

  const Definitions& definitions = at_.definitions;
  const auto given = [&](std::string_view name) { return definitions.attribute(event, name); };
  if (definitions.is_by_furrow && given("sequence")) {
    mark.args[kCollectiveSequence] = *given("sequence");
    mark.args.back() = given("size").value_or(0);
    const uint64_t function = given("function").value_or(OTF2_UNDEFINED_STRING);
    return at_.mark(label_of(mpi::kCollective, definitions.text(function)), mark.args);
  }

  Start start = start_now();
  bool is_doubtful = at_.time >= at_.first_gap;
  if (event.kind == Kind::kNonBlockingCollectiveComplete) {
    const auto request = requests_.find(event[root_at + 3]);
    if (request != requests_.end() && request->second.kind == Kind::kNonBlockingCollectiveRequest) {
      start = requests_.extract(request).mapped().start;
      mark.joined = start.time;
    } else {
      is_doubtful = true;
    }
  }
  mark.label = label_of(mpi::kCollective, start.function);
  mark.unpaired_label = label_of(kUnpairedCollective, start.function);
  // All ranks' MPI_COMM_SELF have one definition.
  const uint64_t channel = Pairing::channel_of({in->id, in->size == 1 ? own_rank() : 0});
  collectives_.add({channel, in->size, own_rank(), event[0], start.time, start.order, is_doubtful},
                   mark);
}

bool Messages::take_one_sided(const Record& event) {
  const bool is_collective = event.kind == Kind::kRmaCollectiveEnd;
  if (event.kind == Kind::kRmaOpCompleteBlocking || event.kind == Kind::kRmaOpCompleteNonBlocking)
    return true;
  if (!is_collective && event.kind != Kind::kRmaPut && event.kind != Kind::kRmaGet &&
      event.kind != Kind::kRmaAtomic)
    return false;
  const uint64_t window = event[is_collective ? 2 : 0];
  const uint64_t* comm = at_.definitions.windows.get(window);
  const Group* group = comm == nullptr ? nullptr : at_.definitions.group_of(*comm);
  if (group != nullptr && group->paradigm != OTF2_PARADIGM_MPI) return false;

  const Communicator* in = group == nullptr ? nullptr : communicator(*comm, window);
  if (is_collective) {
    take_collective(event, in, 3);
  } else if (const auto peer = in == nullptr ? std::nullopt : world_rank(*in, event[1]); !peer) {
    at_.count_undefined();
  } else if (event.kind != Kind::kRmaAtomic) {
    at_.mark(label_of(event.kind == Kind::kRmaPut ? mpi::kPut : mpi::kGet),
             std::array{event[2], *peer});
  } else {
    if (event[3] != 0) at_.mark(label_of(mpi::kPut), std::array{event[3], *peer});
    if (event[4] != 0) at_.mark(label_of(mpi::kGet), std::array{event[4], *peer});
  }
  return true;
}

void Messages::finish_collectives() {
  Recording& recording = at_.recording;
  uint64_t unpaired = 0;
  collectives_.drain<Mark>([&](Mark mark, Pairing::Match match) {
    mark.args[kCollectiveSequence] = match.sequence;
    recording.mark(*mark.thread, match.is_paired ? mark.label : mark.unpaired_label, mark.time,
                   mark.args, mark.closes != 0);
    unpaired += match.is_paired ? 0 : 1;
    if (match.is_paired && mark.joined != kNoEnd) {
      recording.mark(*mark.thread, label_of(mpi::kJoin), mark.joined,
                     std::array{mark.args[kCollectiveSequence - 1], match.sequence});
    }
  });
  recording.left_out(
      "the pairing of collectives whose ranks do not all have the same ones on their communicator, "
      "or had switched measurement off; waits at them are not found",
      unpaired);
}

}  // namespace furrow::import::otf2
