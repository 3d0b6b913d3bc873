#include "trace/read/mpi_marks.h"

#include <algorithm>

#include "common/model/device.h"

namespace furrow::trace {

uint64_t MessageName::hash() const {
  static_assert(std::has_unique_object_representations_v<MessageName>);
  return checksum(bytes_of(*this));
}

MpiMark::MpiMark(const Label& label) {
  // In the order of the enumeration.
  constexpr auto kArgNames =
      std::to_array<std::string_view>({"bytes", "received_bytes", "peer", "tag", "root",
                                       "communicator", "sequence", "rank", "size", "request"});
  static_assert(kArgNames.size() == static_cast<size_t>(Arg::kCount));

  const OperationInfo& operation = *label.operation;
  if (label.shape != Shape::kMark || !is_mpi(label.role()) || is_mpi_call(label.role())) return;
  role_ = label.role();
  for (size_t at = 0; at < std::min(operation.args.size(), kMaxCallArgs); ++at) {
    const auto name = std::ranges::find(kArgNames, operation.args[at].name);
    if (name != kArgNames.end())
      positions_[static_cast<size_t>(name - kArgNames.begin())] = static_cast<uint8_t>(at + 1);
  }
}

MessageName MpiMark::message(const Thread& thread, const uint64_t* args) const {
  MessageName name{world_rank(*thread.process), static_cast<uint32_t>(get(Arg::kPeer, args)),
                   static_cast<int64_t>(get(Arg::kTag, args)), get(Arg::kCommunicator, args),
                   get(Arg::kSequence, args)};
  if (role_ == Role::kReceive) std::swap(name.sender, name.receiver);
  return name;
}

}  // namespace furrow::trace
