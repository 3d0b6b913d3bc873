// What a diagnosis says of a program that trains or runs a model.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::analysis {

// Each instant of a step is in the first of these that fits.
enum class StepPart : uint8_t {
  kCommunication,
  kData,
  kDeviceWait,
  kBackward,
  kOptimizer,
  kForward,
  kOther
};

struct StepPartName {
  StepPart part;
  std::string_view key;
  std::string_view title;
  std::string_view as_cause;
};
// In the order in which they are shown.
inline constexpr auto kStepParts = std::to_array<StepPartName>({
    {StepPart::kData, "data_ns", "data", "waiting for data"},
    {StepPart::kForward, "forward_ns", "forward", "the forward pass"},
    {StepPart::kBackward, "backward_ns", "backward", "the backward pass"},
    {StepPart::kCommunication, "communication_ns", "communication", "communication"},
    {StepPart::kOptimizer, "optimizer_ns", "optimizer", "the optimizer"},
    {StepPart::kDeviceWait, "device_wait_ns", "device wait", "waiting for a device"},
    {StepPart::kOther, "other_ns", "other", "code outside operators"},
});

struct StepParts {
  void serialize(auto& archive) {
    for (uint64_t& each : ns) archive(each);
  }

  uint64_t& operator[](StepPart part) { return ns[static_cast<size_t>(part)]; }
  uint64_t operator[](StepPart part) const { return ns[static_cast<size_t>(part)]; }

  std::array<uint64_t, kStepParts.size()> ns{};
};

struct StepGroup {
  void add(const StepParts& step) {
    ++count;
    for (const StepPartName& each : kStepParts) parts[each.part] += step[each.part];
  }
  [[nodiscard]] uint64_t total_ns() const {
    uint64_t total = 0;
    for (const uint64_t ns : parts.ns) total += ns;
    return total;
  }

  uint64_t count = 0;
  StepParts parts;  // summed over them
};

// The three groups and the next three times add up to the life of the loop's process.
struct Training {
  bool is_ended_by_name = false;  // the step's range is an optimizer's
  StepGroup steady;
  StepGroup warm_up;
  StepGroup recompiling;  // later steps with a compilation in them
  uint64_t start_up_ns = 0;
  uint64_t between_ns = 0;  // as for an evaluation
  uint64_t wind_down_ns = 0;
  uint64_t collecting_ns = 0;  // of garbage, in the steady steps
};

// An operator as the program calls it, with those inside it.
struct OperatorLines {
  struct Line {
    std::string function;
    std::string source;
    double share = 0;  // of the operator's time for which a line is known
  };

  std::string name;
  uint64_t count = 0;
  uint64_t total_ns = 0;
  uint64_t samples = 0;     // that the shares rest on; 0 if the trace has Python's calls as ranges
  std::vector<Line> lines;  // largest first
};

}  // namespace furrow::analysis
