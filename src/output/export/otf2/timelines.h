// Gets each location's events to libotf2, which holds a descriptor and over 4 MiB for each that it
// is writing. So only the first few busy ones go straight there, and the rest wait in a file.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/file.h"
#include "output/export/otf2/archive.h"
#include "output/export/otf2/definitions.h"

namespace furrow::output::otf2 {

enum class Step : uint8_t {
  kEnter,
  kLeave,
  kLeaveWithResult,
  kLeaveUnfinished,
  kSample,
  kSend,           // peer, communicator, tag and bytes
  kReceive,        // the same
  kIsend,          // the same, and a request
  kIrecv,          // the same
  kIsendComplete,  // this and the next two have a request
  kIrecvRequest,
  kCancelled,
  kCollectiveBegin,
  kCollectiveEnd,  // communicator, root, bytes sent and bytes received
};

struct Timeline {
  struct Block {
    uint64_t offset;
    size_t words;
  };

  // One of the sends that are its last events. `values` has no request.
  void take_back_send(std::span<const uint64_t> values);

  OTF2_LocationRef location = 0;
  OTF2_LocationGroupRef group = 0;
  uint64_t events = 0;
  uint64_t first_ns = 0;
  uint64_t last_ns = 0;
  std::vector<uint64_t> recent{};  // for each event: its time, its step and description, its values
  std::vector<size_t> last_sends{};  // where each starts in `recent`, in which they stay
  std::vector<Block> waiting{};
  OTF2_EvtWriter* writer = nullptr;
};

class Timelines {
 public:
  Timelines(const Archive& archive, Definitions& definitions);

  void add(Timeline& timeline, Step step, uint64_t ns, const Description& description,
           std::span<const uint64_t> values = {}) {
    // Time can go back only where the trace has lost a chunk.
    timeline.last_ns = std::max(timeline.last_ns, ns);
    first_ns_ = std::min(first_ns_, ns);
    if (timeline.events++ == 0) timeline.first_ns = timeline.last_ns;
    const bool is_send = step == Step::kSend || step == Step::kIsend;
    if (is_send) {
      timeline.last_sends.push_back(timeline.recent.size());
    } else {
      timeline.last_sends.clear();
    }
    timeline.recent.push_back(timeline.last_ns);
    timeline.recent.push_back(uint64_t{description.index} << kStepBits |
                              static_cast<uint64_t>(step));
    for (const uint64_t value : values) timeline.recent.push_back(value);
    if (timeline.recent.size() >= kBlockWords && !is_send) pass_on(timeline);
  }

  // For MPI's records. `mark` has the arguments that they have no field for.
  void add(Timeline& timeline, Step step, uint64_t ns, const Description& description,
           std::span<const uint64_t> values, const trace::Event& mark) {
    values_.assign(values.begin(), values.end());
    for (const size_t at : description.beyond_record) values_.push_back(mark.args[at]);
    add(timeline, step, ns, description, values_);
  }

  // Writes a timeline after those before it on the same location. Its first range gets the
  // attribute `recorded on`, if a name is given.
  void write_out(Timeline& timeline, Timeline& location, std::optional<OTF2_StringRef> name = {});
  void close(Timeline& location);

  [[nodiscard]] uint64_t first_ns() const { return first_ns_; }

 private:
  static constexpr int kStepBits = 8;
  static constexpr size_t kBlockWords = 1000;
  static constexpr size_t kMostWriters = 4;

  void pass_on(Timeline& timeline);
  void put_aside(Timeline& timeline);
  void write(const Timeline& timeline, std::span<const uint64_t> words);
  const uint64_t* write_enter(OTF2_EvtWriter* writer, uint64_t ns, const Description& description,
                              const uint64_t* values);
  void attach(Attribute attribute, uint64_t bits);
  OTF2_AttributeList* beyond_record(const Description& description, const uint64_t* values);

  const Archive& archive_;
  Definitions& definitions_;
  std::unique_ptr<OTF2_AttributeList, decltype(&OTF2_AttributeList_Delete)> attributes_{
      OTF2_AttributeList_New(), OTF2_AttributeList_Delete};
  std::optional<OTF2_StringRef> recorded_on_;  // for the next enter
  std::vector<uint64_t> values_;
  size_t writers_ = 0;
  File aside_;
  uint64_t aside_bytes_ = 0;
  uint64_t first_ns_ = ~uint64_t{0};
};

}  // namespace furrow::output::otf2
