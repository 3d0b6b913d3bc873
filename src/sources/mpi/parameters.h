// What the names of parameters in mpi.api mean. Those that are not here are only passed on.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace furrow::mpi {

enum class Role : uint8_t {
  kNone,
  kSendBuffer,
  kSendCount,
  kSendCounts,
  kSendType,
  kSendTypes,
  kSendTag,
  kDestination,
  kReceiveBuffer,
  kReceiveCount,
  kReceiveCounts,
  kReceiveType,
  kReceiveTypes,
  kReceiveTag,
  kSource,
  kRoot,
  kOperator,
  kGroupTag,
  kCommunicator,  // or a window
  kOldCommunicator,
  kNewCommunicator,
  kFile,
  kOldFile,
  kNewFile,
  kMessage,
  kRequests,
  kRequestValue,
  kRequestCount,
  kFlag,
  kIndices,
  kIndexCount,
  kStatus,
  kStatuses,
  kLevel,
  kEnd
};

// How an argument goes into the call's range.
enum class Shown : uint8_t {
  kNot,
  kInt,
  kLong,
  kCount,         // one of those two, as the function has it; for a file, as bytes
  kRank,          // with the same special values for every library
  kCommunicator,  // its number
};

struct Parameter {
  std::string_view name;
  Shown shown;
  Role role = Role::kNone;
  Role second_role = Role::kNone;
};

inline constexpr auto kParameters = [] {
  using enum Role;
  constexpr Shown kNot = Shown::kNot;
  return std::to_array<Parameter>({
      {"sendbuf", kNot, kSendBuffer},
      {"recvbuf", kNot, kReceiveBuffer},
      {"count", Shown::kCount, kSendCount, kReceiveCount},
      {"sendcount", Shown::kCount, kSendCount},
      {"recvcount", Shown::kCount, kReceiveCount},
      {"sendcounts", kNot, kSendCounts},
      {"recvcounts", kNot, kReceiveCounts},
      {"datatype", kNot, kSendType, kReceiveType},
      {"sendtype", kNot, kSendType},
      {"recvtype", kNot, kReceiveType},
      {"sendtypes", kNot, kSendTypes},
      {"recvtypes", kNot, kReceiveTypes},
      {"tag", Shown::kInt, kSendTag, kReceiveTag},
      {"sendtag", Shown::kInt, kSendTag},
      {"recvtag", Shown::kInt, kReceiveTag},
      {"group_tag", kNot, kGroupTag},
      {"dest", Shown::kRank, kDestination},
      {"target_rank", Shown::kRank, kDestination},
      {"source", Shown::kRank, kSource},
      {"root", Shown::kRank, kRoot},
      {"op", kNot, kOperator},
      {"comm", Shown::kCommunicator, kCommunicator},
      {"win", Shown::kCommunicator, kCommunicator},
      {"fh", Shown::kCommunicator, kFile},
      {"oldcomm", Shown::kCommunicator, kOldCommunicator},
      {"oldwin", Shown::kCommunicator, kOldCommunicator},
      {"oldfh", Shown::kCommunicator, kOldFile},
      {"newcomm", kNot, kNewCommunicator},
      {"newwin", kNot, kNewCommunicator},
      {"newfh", kNot, kNewFile},
      {"message", kNot, kMessage},
      {"request", kNot, kRequests},
      {"requests", kNot, kRequests},
      {"request_value", kNot, kRequestValue},
      {"incount", Shown::kInt, kRequestCount},
      {"flag", kNot, kFlag},
      {"index", kNot, kIndices},
      {"indices", kNot, kIndices},
      {"outcount", kNot, kIndexCount},
      {"status", kNot, kStatus},
      {"statuses", kNot, kStatuses},
      {"level", Shown::kInt, kLevel},
      {"errorcode", Shown::kInt},
      {"required", Shown::kInt},
      {"color", Shown::kInt},
      {"key", Shown::kInt},
      {"partitions", Shown::kInt},
      {"partition", Shown::kInt},
      {"offset", Shown::kLong},
      {"size", Shown::kLong},
      {"target_disp", Shown::kLong},
  });
}();

}  // namespace furrow::mpi
