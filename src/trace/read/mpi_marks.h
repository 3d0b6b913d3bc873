// Reads the marks of common/model/mpi.h and mpi_requests.h. Their arguments are found by name,
// since a trace may have more.
#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "trace/format/label.h"
#include "trace/read/trace.h"

namespace furrow::trace {

// What both ends know of a message.
struct MessageName {
  uint32_t sender = 0;
  uint32_t receiver = 0;
  int64_t tag = 0;
  uint64_t communicator = 0;
  uint64_t sequence = 0;

  auto operator<=>(const MessageName&) const = default;
  [[nodiscard]] uint64_t hash() const;
};

class MpiMark {
 public:
  enum class Arg : uint8_t {
    kBytes,
    kReceivedBytes,
    kPeer,
    kTag,
    kRoot,
    kCommunicator,
    kSequence,
    kRank,
    kSize,
    kRequest,  // 0 in a message of a blocking call
    kCount
  };

  MpiMark() = default;
  // Its role is kOther for any other label.
  explicit MpiMark(const Label& label);

  [[nodiscard]] Role role() const { return role_; }
  // Whether it is one of mpi.h, which tell what ranks do to each other.
  [[nodiscard]] bool is_traffic() const { return role_ >= Role::kSend && role_ <= Role::kUnsent; }
  // Whether it begins or ends a request.
  [[nodiscard]] bool is_of_request() const {
    return is_any_of(role_, Role::kPost, Role::kComplete, Role::kJoin);
  }
  [[nodiscard]] bool is_message() const { return role_ == Role::kSend || role_ == Role::kReceive; }
  // In a viewer, a refused send's flow must end, or it would go on to the next with its name.
  [[nodiscard]] bool has_flow() const { return is_message() || role_ == Role::kUnsent; }

  // 0 if it has no such argument.
  [[nodiscard]] uint64_t get(Arg arg, const uint64_t* args) const {
    const uint8_t at = positions_[static_cast<size_t>(arg)];
    return at == 0 ? 0 : args[at - 1];
  }

  [[nodiscard]] MessageName message(const Thread& thread, const uint64_t* args) const;

 private:
  Role role_ = Role::kOther;
  std::array<uint8_t, static_cast<size_t>(Arg::kCount)> positions_{};  // from 1
};

// A process that no launcher started is the whole of its world.
inline uint32_t world_rank(const Process& process) {
  return process.rank.is_known() ? process.rank.number : 0;
}

}  // namespace furrow::trace
