#include "common/model/recorder_link.h"
#include "inprocess/recorder/calls.h"
#include "inprocess/recorder/recorder.h"

namespace furrow::recorder {
namespace {

[[gnu::noinline]] void begin_call_slowly(const CallSpec& call, uint64_t correlation,
                                         const uint64_t* args) {
  Recorder(call.domain).begin_call(call, correlation, args);
}

[[gnu::noinline]] void end_call_slowly(const CallSpec& call, uint64_t result) {
  Recorder(call.domain).end_call(result);
}

void send(const auto& record) { Recorder(Domain::kFurrow).write_device_record(record); }

alignas(ring::kCacheLine) constinit IdCounter correlations_issued{0};

// Ids are never given back, so threads that meet a device at once find the same.
int32_t device_id(Domain runtime, int32_t number) {
  FURROW_SPARSE static constinit std::array<std::atomic<uint64_t>, 1024> owners{};
  const uint64_t device = (uint64_t{index_of(runtime)} + 1) << 32 | static_cast<uint32_t>(number);
  for (auto id = static_cast<size_t>(number); id < owners.size(); ++id) {
    uint64_t owner = owners[id].load(std::memory_order_relaxed);
    if ((owner == 0 && owners[id].compare_exchange_strong(owner, device)) || owner == device)
      return static_cast<int32_t>(id);
  }
  return number;  // the host's, which is negative
}

// What belongs to no one domain goes by Furrow's own, which is always recorded.
constexpr RecorderLink kLink = {
    .records = [](Domain domain) { return session::settings().records(domain); },
    .begin_call =
        [](const CallSpec& call, uint64_t correlation, const uint64_t* args) {
          if (!quick_begin_call(call, correlation, args))
            begin_call_slowly(call, correlation, args);
        },
    .end_call =
        [](const CallSpec& call, uint64_t result) {
          if (call.result_type == 0) result = 0;
          if (!quick_end_call(call, result)) end_call_slowly(call, result);
        },
    .mark = [](const CallSpec& sort, std::string_view text,
               const uint64_t* args) { Recorder(sort.domain).mark(sort, text, args); },
    .describe_device = [](const DeviceInfo& device) { Recorder(Domain::kFurrow).describe(device); },
    .launch_kernel =
        [](const KernelLaunch& kernel) { return Recorder(Domain::kKernel).launch(kernel); },
    .launch_copy = [](const CopyLaunch& copy) { return Recorder(Domain::kCopy).launch(copy); },
    .complete =
        [](uint64_t ticket, uint64_t start_ns, uint64_t end_ns) {
          if (ticket != 0) send(ring::CompletionRecord{ticket, start_ns, end_ns});
        },
    .withdraw =
        [](uint64_t ticket) {
          if (ticket != 0) send(ring::WithdrawalRecord{ticket});
        },
    .now = [] { return ring::read_clock(session::settings().clock); },
    .change_memory = [](const MemoryChange& change,
                        Ticks began) { Recorder(Domain::kAlloc).change_memory(change, began); },
    .count = session::count,
    .remark = [](Notice notice, std::string_view detail) { session::remark(notice, {detail}); },
    .count_many = [](Notice notice,
                     uint64_t count) { session::control().counts[index_of(notice)] += count; },
    .note_cause =
        [](uint64_t id, uint64_t correlation) {
          Recorder(Domain::kFurrow).note_cause(id, correlation);
        },
    .report_kernel =
        [](const KernelLaunch& kernel, const WorkTimes& times) {
          Recorder(Domain::kKernel).report(kernel, times);
        },
    .report_copy = [](const CopyLaunch& copy,
                      const WorkTimes& times) { Recorder(Domain::kCopy).report(copy, times); },
    .close_reports = [] { send(ring::ClosingRecord{ring::read_clock(session::settings().clock)}); },
    .describe_stream = [](int32_t device, uint64_t queue,
                          uint64_t stream) { send(ring::StreamRecord{device, queue, stream}); },
    .device_id = device_id,
    .correlations = []() -> IdCounter& { return correlations_issued; },
};

}  // namespace
}  // namespace furrow::recorder

const furrow::RecorderLink* furrow_recorder_link() {
  return furrow::recorder::session::join() ? &furrow::recorder::kLink : nullptr;
}
