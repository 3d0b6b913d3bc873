// Reads the marks of model/mpi.h. Their arguments are found by name, since a trace may have more.
#pragma once

#include <array>
#include <compare>
#include <cstdint>

#include "trace/label.h"
#include "trace/trace.h"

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
  enum class Kind : uint8_t {
    kNone,
    kSend,
    kReceive,
    kCollective,
    kCommunicator,
    kPut,
    kGet,
    kUnsent
  };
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
    kCount
  };

  MpiMark() = default;
  // Its kind is kNone for any other label.
  explicit MpiMark(const Label& label);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] bool is_message() const { return kind_ == Kind::kSend || kind_ == Kind::kReceive; }
  // In a viewer, a refused send's flow must end, or it would go on to the next with its name.
  [[nodiscard]] bool has_flow() const { return is_message() || kind_ == Kind::kUnsent; }

  // 0 if this kind has no such argument.
  [[nodiscard]] uint64_t get(Arg arg, const uint64_t* args) const {
    const uint8_t at = places_[static_cast<size_t>(arg)];
    return at == 0 ? 0 : args[at - 1];
  }

  [[nodiscard]] MessageName message(const Thread& thread, const uint64_t* args) const;

 private:
  Kind kind_ = Kind::kNone;
  std::array<uint8_t, static_cast<size_t>(Arg::kCount)> places_{};  // from 1
};

// A process that no launcher started is the whole of its world.
inline uint32_t world_rank(const Process& process) {
  return process.rank.is_known() ? process.rank.number : 0;
}

}  // namespace furrow::trace
