// Which of a trace's events a job wants, and what upstream calls them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "rocprofiler/rocprofv3/job.h"
#include "rocprofiler/rocprofv3/mark_names.h"
#include "trace/format/label.h"

namespace furrow::rocprofv3 {

// The arguments that records are made of.
enum class Arg : uint8_t {
  kThread,
  kDispatchId,
  kKernelId,
  kGridX,
  kGridY,
  kGridZ,
  kGroupX,
  kGroupY,
  kGroupZ,
  kPrivateBytes,
  kGroupBytes,
  kBytes,
  kSource,
  kDestination,
  kAddress,
  kDevice
};
inline constexpr auto kArgNames = std::to_array<std::string_view>(
    {"thread", "dispatch_id", "kernel_id", "grid.x", "grid.y", "grid.z", "workgroup.x",
     "workgroup.y", "workgroup.z", "private_bytes", "group_bytes", "bytes", "source_device",
     "destination_device", "address", "device"});
static_assert(static_cast<size_t>(Arg::kDevice) + 1 == kArgNames.size());

// What the events of one operation share.
struct RecordType {
  [[nodiscard]] uint64_t value(const trace::Event& event, Arg arg) const {
    const size_t at = positions[static_cast<size_t>(arg)];
    return at < event.label->arg_count ? event.args[at] : 0;
  }

  Table table;
  Kind kind;
  size_t operation;
  std::string_view kind_name;
  std::string_view operation_name;
  std::array<size_t, kArgNames.size()> positions;
};

class Classifier {
 public:
  // For what the trace's filter keeps.
  Classifier(const Job& job, trace::Trace& trace);

  // Null if the job leaves the event out. It uses the label's memo.
  const RecordType* of(const trace::Event& event);

  // As the files show it. Valid as long as the label, and until the next call.
  std::string_view name_of(const RecordType& type, const trace::Thread& thread,
                           const trace::Event& event);

  // Empty unless the event is a kernel that takes the name of a range or a mark.
  [[nodiscard]] std::string_view new_name_of(const RecordType& type, const trace::Thread& thread,
                                             const trace::Event& event) const;

 private:
  [[nodiscard]] std::optional<RecordType> find(const trace::Label& label) const;

  const Job& job_;
  std::map<std::pair<std::string, std::string>, std::optional<RecordType>>
      known_;  // by domain and operation
  MarkNames marks_;
  std::string name_;
};

// A kernel's names, in the three forms that upstream has.
struct KernelNames {
  static KernelNames of(const trace::Label& kernel);
  [[nodiscard]] std::string descriptor() const;  // the symbol with ".kd"
  [[nodiscard]] std::string_view truncated() const;
  [[nodiscard]] std::string formatted(const Job& job) const;

  std::string_view symbol;
  std::string_view demangled;
};

}  // namespace furrow::rocprofv3
