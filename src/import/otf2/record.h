// One of an archive's definitions or events, as the decoder sends it down its pipe.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

// The records that are read, by libotf2's names for them.
// clang-format off
#define FURROW_OTF2_DEFINITIONS(X)                                                                 \
  X(ClockProperties) X(String) X(Attribute) X(Parameter) X(SystemTreeNode)                         \
  X(SystemTreeNodeDomain) X(SystemTreeNodeProperty) X(LocationGroup) X(Location) X(Region)         \
  X(Group) X(Comm) X(InterComm) X(RmaWin) X(MetricMember) X(MetricClass) X(MetricInstance)         \
  X(SourceCodeLocation) X(CallingContext) X(InterruptGenerator)
#define FURROW_OTF2_EVENTS(X)                                                                      \
  X(ProgramBegin) X(ProgramEnd) X(BufferFlush) X(MeasurementOnOff) X(Enter) X(Leave) X(Metric)     \
  X(CallingContextEnter) X(CallingContextLeave) X(CallingContextSample) X(ParameterUnsignedInt)    \
  X(MpiSend) X(MpiIsend) X(MpiIsendComplete) X(MpiIrecvRequest) X(MpiRecv) X(MpiIrecv)             \
  X(MpiRequestCancelled) X(MpiCollectiveEnd) X(NonBlockingCollectiveRequest)                       \
  X(NonBlockingCollectiveComplete) X(RmaCollectiveEnd) X(RmaPut) X(RmaGet) X(RmaAtomic)            \
  X(RmaOpCompleteBlocking) X(RmaOpCompleteNonBlocking) X(ThreadFork) X(ThreadJoin)                 \
  X(ThreadTeamBegin) X(ThreadTeamEnd) X(ThreadAcquireLock) X(ThreadReleaseLock) X(ThreadBegin)
// These say nothing that the others do not, so they are neither sent nor counted as left out.
#define FURROW_OTF2_IMPLIED_EVENTS(X)                                                              \
  X(MpiCollectiveBegin) X(MpiRequestTest) X(RmaCollectiveBegin) X(RmaWinCreate) X(RmaWinDestroy)   \
  X(RmaOpTest) X(RmaOpCompleteRemote) X(CommCreate) X(CommDestroy) X(ThreadEnd)                    \
  X(ThreadTaskSwitch) X(ThreadTaskComplete)
// clang-format on

namespace furrow::import::otf2 {

#define FURROW_OTF2_KIND(name) k##name,
enum class Kind : uint32_t {
  kFailure,  // the archive cannot be opened; its text says why
  kCreator,  // its text names the tool that wrote the archive
  kEnd,      // of the definitions or of a location: an Ending, and how many events were not sent
  FURROW_OTF2_DEFINITIONS(FURROW_OTF2_KIND) FURROW_OTF2_EVENTS(FURROW_OTF2_KIND)
};
#undef FURROW_OTF2_KIND

enum class Ending : uint8_t {
  kCut,  // or damaged, or missing
  kWhole,
  kNoMappings,  // its events cannot be understood without its own definitions
};

struct Attribute {
  uint32_t id;
  uint32_t type;
  uint64_t bits;  // a signed number is widened, and a real one is a double
};

// In the pipe it comes before the fields, the attributes and the text.
struct RecordHeader {
  Kind kind;
  uint32_t fields;
  uint32_t attributes;
  uint32_t text_bytes;
  uint64_t ticks;
};

struct Record {
  // 0 if there is no such field.
  uint64_t operator[](size_t at) const { return at < fields.size() ? fields[at] : 0; }
  // The array whose length is that field.
  [[nodiscard]] std::span<const uint64_t> list(size_t at) const {
    const auto rest = fields.subspan(std::min(at + 1, fields.size()));
    return rest.first(std::min<uint64_t>((*this)[at], rest.size()));
  }

  Kind kind{};
  uint64_t ticks = 0;
  // The arguments of libotf2's callback, in their order, with arrays in place.
  std::span<const uint64_t> fields{};
  std::span<const Attribute> attributes{};
  std::string_view text{};
};

}  // namespace furrow::import::otf2
