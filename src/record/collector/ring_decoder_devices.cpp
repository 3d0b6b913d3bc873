// The part of RingDecoder for the records of devices.
#include <cstring>

#include "record/collector/ring_decoder.h"

namespace furrow::collector {
namespace {

auto work_of(const ring::KernelRecord& kernel) {
  return Devices::Work::of_kernel(kernel.launch, kernel);
}
auto work_of(const ring::CopyRecord& copy) { return Devices::Work::of_copy(copy.launch, copy); }

}  // namespace

template <typename Record, typename Use>
bool RingDecoder::with_record(Use use) {
  Record record{};
  if (ring_.available() < ring::words_for(sizeof record)) return false;
  ring_.take_bytes(&record, sizeof record);
  if constexpr (std::is_void_v<decltype(use(record))>) {
    use(record);
    return true;
  } else {
    return use(record);
  }
}

bool RingDecoder::decode_device_record(ring::DeviceRecord type, Ticks time) {
  using namespace ring;
  const auto name_in = [this](uint32_t slot) {
    return slot < slots_.size() && slots_[slot].defined ? &slots_[slot].name : nullptr;
  };
  const auto launch = [&](const auto& record) {
    const ThreadRecord::Name* name = name_in(record.launch.slot);
    if (name != nullptr) devices_.launch(work_of(record), record.launch, *name, *thread_, time);
    return name != nullptr;
  };
  const auto report = [&](const auto& record) {
    const LaunchRecord& its = record.work.launch;
    devices_.add_report({work_of(record.work), its.correlation, record.run, time},
                        name_in(its.slot));
  };
  thread_->note_device_record();
  switch (type) {
    case DeviceRecord::kDescription:
      return with_record<DescriptionRecord>([&](const auto& record) {
        const std::string_view name(record.name.data(),
                                    strnlen(record.name.data(), record.name.size()));
        devices_.tracks().describe({record.number, record.ordinal, record.handle, name});
      });
    case DeviceRecord::kKernel: return with_record<KernelRecord>(launch);
    case DeviceRecord::kCopy: return with_record<CopyRecord>(launch);
    case DeviceRecord::kCompletion:
      return with_record<CompletionRecord>(
          [&](const auto& record) { devices_.complete(record, time); });
    case DeviceRecord::kWithdrawal:
      return with_record<WithdrawalRecord>(
          [&](const auto& record) { devices_.withdraw(record.ticket); });
    case DeviceRecord::kMemory:
      return with_record<MemoryRecord>([&](const auto& record) {
        devices_.change_memory(record, name_in(record.slot), *thread_, time);
      });
    case DeviceRecord::kCause:
      return with_record<CauseRecord>(
          [&](const auto& record) { devices_.note_cause(record, *thread_, time); });
    case DeviceRecord::kKernelReport: return with_record<KernelReportRecord>(report);
    case DeviceRecord::kCopyReport: return with_record<CopyReportRecord>(report);
    case DeviceRecord::kClosing:
      return with_record<ClosingRecord>(
          [&](const auto& record) { devices_.close_reports(record.time); });
    case DeviceRecord::kStream:
      return with_record<StreamRecord>([&](const auto& record) {
        devices_.tracks().describe_stream(
            {trace::TrackKind::kQueue, static_cast<int32_t>(record.device), record.queue},
            record.stream);
      });
  }
  return false;
}

}  // namespace furrow::collector
