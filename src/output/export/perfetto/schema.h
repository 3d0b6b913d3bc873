// The numbers of the fields that Furrow writes, from Perfetto's protobuf schema.
#pragma once

#include <cstdint>

namespace furrow::output::perfetto {

inline constexpr uint32_t kTracePacket = 1;

namespace packet {
inline constexpr uint32_t kTimestamp = 8;
inline constexpr uint32_t kSequenceId = 10;
inline constexpr uint32_t kTrackEvent = 11;
inline constexpr uint32_t kInternedData = 12;
inline constexpr uint32_t kSequenceFlags = 13;
inline constexpr uint32_t kTrackDescriptor = 60;
inline constexpr uint32_t kPerfSample = 66;

inline constexpr uint32_t kStateCleared = 1;
inline constexpr uint32_t kNeedsState = 2;
}  // namespace packet

namespace event {
inline constexpr uint32_t kCategoryIids = 3;
inline constexpr uint32_t kAnnotations = 4;
inline constexpr uint32_t kType = 9;
inline constexpr uint32_t kNameIid = 10;
inline constexpr uint32_t kTrackUuid = 11;
inline constexpr uint32_t kCounterValue = 30;
inline constexpr uint32_t kRealCounterValue = 44;
inline constexpr uint32_t kFlowIds = 47;
inline constexpr uint32_t kTerminatingFlowIds = 48;
inline constexpr uint32_t kCallStack = 56;

enum class Type : uint8_t { kBegin = 1, kEnd = 2, kInstant = 3, kCounter = 4 };
}  // namespace event

namespace annotation {
inline constexpr uint32_t kNameIid = 1;
inline constexpr uint32_t kBool = 2;
inline constexpr uint32_t kUnsigned = 3;
inline constexpr uint32_t kSigned = 4;
inline constexpr uint32_t kReal = 5;
inline constexpr uint32_t kString = 6;
inline constexpr uint32_t kPointer = 7;
}  // namespace annotation

namespace interned {
enum class Table : uint8_t {
  kCategories = 1,
  kEventNames = 2,
  kAnnotationNames = 3,
  kFunctionNames = 5,
  kFrames = 6,
  kCallStacks = 7,
  kMappingPaths = 17,
  kSourcePaths = 18,
  kMappings = 19,
};

inline constexpr uint32_t kIid = 1;
inline constexpr uint32_t kName = 2;
}  // namespace interned

namespace mapping {
inline constexpr uint32_t kPath = 7;
}  // namespace mapping

namespace frame {
inline constexpr uint32_t kFunctionName = 2;
inline constexpr uint32_t kMapping = 3;
inline constexpr uint32_t kAddress = 4;
inline constexpr uint32_t kSourcePath = 5;
inline constexpr uint32_t kLine = 6;
}  // namespace frame

namespace call_stack {
inline constexpr uint32_t kFrames = 2;  // outermost first
}  // namespace call_stack

namespace perf_sample {
inline constexpr uint32_t kPid = 2;
inline constexpr uint32_t kTid = 3;
inline constexpr uint32_t kCallStack = 4;
}  // namespace perf_sample

namespace track {
inline constexpr uint32_t kUuid = 1;
inline constexpr uint32_t kName = 2;
inline constexpr uint32_t kProcess = 3;
inline constexpr uint32_t kThread = 4;
inline constexpr uint32_t kParentUuid = 5;
inline constexpr uint32_t kCounter = 8;

// Of ProcessDescriptor and ThreadDescriptor.
inline constexpr uint32_t kPid = 1;
inline constexpr uint32_t kCommandLine = 2;
inline constexpr uint32_t kProcessName = 6;
inline constexpr uint32_t kTid = 2;
inline constexpr uint32_t kThreadName = 5;
}  // namespace track

}  // namespace furrow::output::perfetto
