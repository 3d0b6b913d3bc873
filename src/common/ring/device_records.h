// What follows the first word of a kDevice record. Its subject is the record's type.
#pragma once

#include <array>
#include <cstdint>

#include "common/model/device.h"
#include "common/model/event.h"

namespace furrow::ring {

// Whether a described call or mark has a correlation id before its arguments. MPI starts no work on
// devices.
constexpr bool has_correlation(Domain domain) { return domain != Domain::kMpi; }

enum class DeviceRecord : uint8_t {
  kDescription,
  kKernel,
  kCopy,
  kCompletion,
  kWithdrawal,
  kMemory,
  kCause,
  kKernelReport,
  kCopyReport,
  kClosing,
  kStream
};

struct DescriptionRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kDescription;
  int32_t number;
  int32_t ordinal;
  uint64_t handle;
  std::array<char, 64> name;
};

struct LaunchRecord {
  uint64_t ticket;
  uint64_t correlation;
  uint64_t queue;
  uint64_t stream;
  int32_t device;
  uint32_t slot;  // of its name
};

struct KernelRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kKernel;
  LaunchRecord launch;
  uint64_t dispatch_id;
  uint64_t kernel_id;
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> workgroup;
  uint32_t private_bytes;
  uint32_t group_bytes;
};

struct CopyRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kCopy;
  LaunchRecord launch;
  uint64_t bytes;
  int32_t source_device;
  int32_t destination_device;
};

struct CompletionRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kCompletion;
  uint64_t ticket;
  uint64_t start_ns;  // CLOCK_MONOTONIC
  uint64_t end_ns;
};

struct WithdrawalRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kWithdrawal;
  uint64_t ticket;
};

struct MemoryRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kMemory;
  Ticks began;
  uint64_t address;
  uint64_t bytes;
  uint64_t correlation;
  int32_t device;
  uint16_t slot;  // of its name; kSlots if the user does not want it, and only the total counts
  uint16_t is_free;
};

struct CauseRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kCause;
  uint64_t id;
  uint64_t correlation;
  uint64_t is_wanted;
};

struct RunRecord {
  uint64_t start_ns;
  uint64_t end_ns;
  uint64_t is_wanted_now;  // which decides if the cause is unknown
};

// These have no ticket, and the slot is kSlots if the user does not want the name.
struct KernelReportRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kKernelReport;
  KernelRecord work;
  RunRecord run;
};

struct CopyReportRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kCopyReport;
  CopyRecord work;
  RunRecord run;
};

struct ClosingRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kClosing;
  Ticks time;
};

struct StreamRecord {
  static constexpr DeviceRecord kType = DeviceRecord::kStream;
  int64_t device;
  uint64_t queue;
  uint64_t stream;
};

}  // namespace furrow::ring
