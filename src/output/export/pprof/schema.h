// The numbers of the fields that Furrow writes, from pprof's profile.proto.
#pragma once

#include <cstdint>

namespace furrow::output::pprof {

// Of a mapping, a location and a function.
inline constexpr uint32_t kId = 1;

namespace profile {
inline constexpr uint32_t kSampleType = 1;
inline constexpr uint32_t kSample = 2;
inline constexpr uint32_t kMapping = 3;
inline constexpr uint32_t kLocation = 4;
inline constexpr uint32_t kFunction = 5;
inline constexpr uint32_t kStringTable = 6;
inline constexpr uint32_t kTimeNanos = 9;
inline constexpr uint32_t kDurationNanos = 10;
inline constexpr uint32_t kPeriodType = 11;
inline constexpr uint32_t kPeriod = 12;
inline constexpr uint32_t kComment = 13;
inline constexpr uint32_t kDefaultSampleType = 14;
}  // namespace profile

namespace value_type {
inline constexpr uint32_t kType = 1;
inline constexpr uint32_t kUnit = 2;
}  // namespace value_type

namespace sample {
inline constexpr uint32_t kLocationIds = 1;
inline constexpr uint32_t kValues = 2;
inline constexpr uint32_t kLabel = 3;
}  // namespace sample

namespace label {
inline constexpr uint32_t kKey = 1;
inline constexpr uint32_t kText = 2;
inline constexpr uint32_t kNumber = 3;
inline constexpr uint32_t kUnit = 4;
}  // namespace label

namespace mapping {
inline constexpr uint32_t kFileName = 5;
inline constexpr uint32_t kHasFunctions = 7;
inline constexpr uint32_t kHasFileNames = 8;
inline constexpr uint32_t kHasLineNumbers = 9;
inline constexpr uint32_t kHasInlineFrames = 10;
}  // namespace mapping

namespace location {
inline constexpr uint32_t kMappingId = 2;
inline constexpr uint32_t kLine = 4;

inline constexpr uint32_t kFunctionOfLine = 1;
inline constexpr uint32_t kNumberOfLine = 2;
}  // namespace location

namespace function {
inline constexpr uint32_t kName = 2;
inline constexpr uint32_t kFileName = 4;
}  // namespace function

}  // namespace furrow::output::pprof
