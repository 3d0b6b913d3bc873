#include "inprocess/sources/cuda/activity.h"

#include <atomic>
#include <cstdlib>

#include "common/ring/clock.h"
#include "common/support/keep_errno.h"
#include "inprocess/sources/cuda/source.h"
#include "inprocess/support/hash.h"

namespace furrow::cuda {
namespace {

constexpr std::array kKinds = {
    std::pair(Kind::kKernel, Domain::kKernel),
    std::pair(Kind::kCopy, Domain::kCopy),
    std::pair(Kind::kPeerCopy, Domain::kCopy),
    std::pair(Kind::kFill, Domain::kCopy),
};

constinit std::atomic<uint64_t> lent{0};
constinit std::atomic<uint64_t> delivered{0};
constinit std::atomic<Endless> endless{Endless::kDropped};

// CUPTI keeps a buffer while any work in it is unfinished, and a kill loses it. So buffers are only
// as large as it takes for them to last a moment.
size_t next_buffer_bytes() {
  constexpr size_t kFewestBytes = 16 << 10;
  constexpr size_t kMostBytes = 256 << 10;
  constexpr uint64_t kMomentNs = 50'000'000;
  static constinit std::atomic<size_t> bytes{kFewestBytes};
  static constinit std::atomic<uint64_t> last_ns{0};
  const uint64_t now_ns = ring::monotonic_ns();
  const bool is_soon = now_ns - last_ns.exchange(now_ns) < kMomentNs;
  return bytes = std::clamp(is_soon ? bytes * 2 : bytes / 2, kFewestBytes, kMostBytes);
}

void lend_buffer(uint8_t** buffer, size_t* bytes, size_t* most_records) {
  const KeepErrno keep;
  const size_t wanted = next_buffer_bytes();
  *buffer = static_cast<uint8_t*>(std::malloc(wanted));
  *bytes = *buffer == nullptr ? 0 : wanted;
  *most_records = 0;
  if (*buffer != nullptr) ++lent;
}

// What turns CUPTI's times into CLOCK_MONOTONIC's. CUPTI can be given a clock, but would keep it
// for a program that later takes CUPTI over. Its own is the time of day, which runs at the same
// rate.
uint64_t clock_offset() {
  static constinit std::atomic<uint64_t> kept{0};
  uint64_t offset = 0;
  uint64_t doubt = ~uint64_t{0};
  for (int attempt = 0; attempt < 3; ++attempt) {
    uint64_t theirs = 0;
    const uint64_t before = ring::monotonic_ns();
    cupti.GetTimestamp(&theirs);
    const uint64_t took = ring::monotonic_ns() - before;
    if (took >= doubt) continue;
    doubt = took;
    offset = before + took / 2 - theirs;
  }
  // The same as last time unless the clock has been set, or else work would seem to overlap.
  const uint64_t earlier = kept;
  return offset - earlier + doubt <= 2 * doubt ? earlier : kept = offset;
}

class Reporter {
 public:
  void report(const Kind* record) const {
    switch (*record) {
      case Kind::kKernel: return report(*reinterpret_cast<const KernelActivity*>(record));
      case Kind::kCopy:
      case Kind::kFill: return report(*reinterpret_cast<const CopyActivity*>(record));
      case Kind::kPeerCopy: return report(*reinterpret_cast<const PeerCopyActivity*>(record));
      case Kind::kDevice: return describe(*reinterpret_cast<const DeviceActivity*>(record));
    }
  }

 private:
  static void describe(const DeviceActivity& device) {
    const auto number = static_cast<int32_t>(device.id);
    if (device.is_visible != 0 && device.name != nullptr)
      recorder->describe_device({id_of(device.id), number, 0, device.name});
  }

  template <typename Activity>
  static Launch launch_of(const Activity& work) {
    return {work.correlation, id_of(work.device), work.stream, 0};
  }

  template <typename Activity, typename Work>
  void hand_over(const Activity& activity, void (*report)(const Work&, const WorkTimes&),
                 const Work& work) const {
    const uint64_t start_ns = activity.start == 0 ? 0 : activity.start + offset_;
    if (activity.start != 0 && activity.end >= activity.start) {
      report(work, {start_ns, activity.end + offset_});
    } else if (endless == Endless::kUnfinished) {
      report(work, {start_ns, 0});
    } else if (endless == Endless::kDropped) {
      recorder->count(Notice::kCuptiDropped);
    }
  }

  void report(const KernelActivity& kernel) const {
    const std::string_view symbol = kernel.name != nullptr ? kernel.name : "(unnamed kernel)";
    std::array<uint32_t, 3> grid{};
    for (size_t axis = 0; axis < grid.size(); ++axis) {
      grid[axis] = static_cast<uint32_t>(
          std::min<uint64_t>(uint64_t{kernel.blocks[axis]} * kernel.threads[axis], UINT32_MAX));
    }
    hand_over(
        kernel, recorder->report_kernel,
        {launch_of(kernel), symbol, kernel.grid_id, hash_of(0, symbol) >> 33, grid, kernel.threads,
         kernel.local_bytes_per_thread, kernel.static_shared_bytes + kernel.dynamic_shared_bytes});
  }

  void report(const CopyActivity& copy) const {
    using enum Direction;
    const auto device = id_of(copy.device);
    CopyLaunch work{launch_of(copy), Transfer::kFill, device, device, copy.bytes};
    if (copy.kind == Kind::kCopy) {
      const Direction way = copy.direction;
      work.transfer = Transfer::kCopy;
      if (way == kHostToDevice || way == kHostToArray || way == kHostToHost)
        work.source_device = kHost;
      if (way == kDeviceToHost || way == kArrayToHost || way == kHostToHost)
        work.destination_device = kHost;
    }
    hand_over(copy, recorder->report_copy, work);
  }

  void report(const PeerCopyActivity& copy) const {
    hand_over(copy, recorder->report_copy,
              {launch_of(copy), Transfer::kCopy, id_of(copy.source_device),
               id_of(copy.destination_device), copy.bytes});
  }

  uint64_t offset_ = clock_offset();
};

void take_buffer(void* /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*bytes*/,
                 size_t used_bytes) {
  if (buffer == nullptr) return;
  const KeepErrno keep;
  if (used_bytes != 0) {
    const Reporter reporter;
    const Kind* record = nullptr;
    Result result{};
    while (succeeds(result = cupti.ActivityGetNextRecord(buffer, used_bytes, &record)))
      reporter.report(record);
    // A forced flush caught a record half written. There is no telling how many follow it.
    if (result != Result::kNoMoreRecords) recorder->count(Notice::kCuptiDropped);
  }
  std::free(buffer);
  count_dropped_records();
  ++delivered;
}

}  // namespace

Result enable_activity() {
  Result result = cupti.ActivityRegisterCallbacks(lend_buffer, take_buffer);
  if (succeeds(result)) cupti.ActivityEnable(Kind::kDevice);  // only for the tracks' names
  for (const auto& [kind, domain] : kKinds) {
    if (succeeds(result) && recorder->records(domain)) result = cupti.ActivityEnable(kind);
  }
  return result;
}

void disable_activity() {
  cupti.ActivityDisable(Kind::kDevice);
  for (const auto& [kind, domain] : kKinds) {
    if (recorder->records(domain)) cupti.ActivityDisable(kind);
  }
}

void take_endless_as(Endless meaning) { endless = meaning; }

void count_dropped_records() {
  size_t count = 0;
  if (succeeds(cupti.ActivityGetNumDroppedRecords(nullptr, 0, &count)) && count != 0)
    recorder->count_many(Notice::kCuptiDropped, count);
}

bool has_lent_buffers() { return lent != delivered; }
uint64_t buffers_delivered() { return delivered; }

}  // namespace furrow::cuda
