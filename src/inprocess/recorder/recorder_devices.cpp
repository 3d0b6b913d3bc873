// The part of Recorder for calls that describe themselves, and for device work.
#include <algorithm>

#include "inprocess/recorder/calls.h"
#include "inprocess/recorder/recorder.h"

namespace furrow::recorder {
namespace {

constexpr Operation kCall = operation("call");
constexpr Operation kDescribedMark = operation("described_mark");

// One cache line for all threads, but launching work costs a hundred times as much.
constinit std::atomic<uint64_t> last_ticket{0};

void put_described(ring::Producer& ring, uint32_t slot, Ticks time, const CallSpec& spec,
                   uint64_t correlation, const uint64_t* args) {
  if (ring::has_correlation(spec.domain))
    return put_call(ring, slot, time, spec, correlation, args);
  ring.put(ring::record(ring::tag(ring::Kind::kEvent, slot), time));
  for (const uint64_t arg : std::span(args, spec.arg_count)) ring.put(arg);
  ring.commit();
}

std::array<char, 2> role_bytes(const CallSpec& spec) {
  return {static_cast<char>(static_cast<int>(spec.role) + 1),
          static_cast<char>(static_cast<int>(spec.detail) + 1)};
}

std::array<Tag, 3> tags_of(const CallSpec& spec, const std::array<char, 2>& role, Tag last) {
  return {{{kArgsTag, spec.args}, {kRoleTag, {role.data(), role.size()}}, last}};
}

ring::KernelRecord record_of(const KernelLaunch& kernel) {
  return {{},
          kernel.dispatch_id,
          kernel.kernel_id,
          kernel.grid,
          kernel.workgroup,
          kernel.private_bytes,
          kernel.group_bytes};
}

ring::CopyRecord record_of(const CopyLaunch& copy) {
  return {{}, copy.bytes, copy.source_device, copy.destination_device};
}

}  // namespace

bool Recorder::begin_call(const CallSpec& call, uint64_t correlation, const uint64_t* args) {
  if (is_attached()) thread_->note_begin(stack_);
  const auto role = role_bytes(call);
  const auto tags =
      tags_of(call, role, {kResultTag, {&call.result_type, call.result_type == 0 ? 0U : 1U}});
  const auto [slot, is_wanted] = admit(kCall, Subject::text(call.name, tags));
  if (slot != NameCache::kMissing) thread_->names.remember_site(kCall, &call, slot);

  if (is_wanted && slot != NameCache::kMissing && make_room(3U + call.arg_count, Use::kBegin)) {
    thread_->hand_over_unrecorded(stack_);
    put_described(thread_->ring, slot, now(), call, correlation, args);
    return true;
  }
  if (is_wanted) count_drop();
  if (is_attached()) thread_->note_unrecorded(stack_);
  return false;
}

void Recorder::end_call(uint64_t result) {
  if (prepare_end(2)) put_call_end(thread_->ring, stack_, now(), result);
}

void Recorder::mark(const CallSpec& sort, std::string_view text, const uint64_t* args) {
  const auto role = role_bytes(sort);
  const auto tags = tags_of(sort, role, {kTextTag, text});
  const auto [slot, is_wanted] = admit(kDescribedMark, Subject::text(sort.name, tags));
  if (!is_wanted) return;
  if (slot == NameCache::kMissing || !make_room(2U + sort.arg_count, Use::kBegin))
    return count_drop();
  put_described(thread_->ring, slot, now(), sort, 0, args);
}

void Recorder::mark_regardless(const CallSpec& sort, std::string_view text, Ticks time,
                               const uint64_t* args) {
  const auto role = role_bytes(sort);
  const auto tags = tags_of(sort, role, {kTextTag, text});
  const uint32_t slot = slot_for(kDescribedMark, Subject::text(sort.name, tags), false);
  if (slot == NameCache::kMissing || !make_room(2U + sort.arg_count, Use::kBegin))
    return count_drop();
  thread_->names.remember_site(kDescribedMark, &sort, slot);
  put_described(thread_->ring, slot, time, sort, 0, args);
}

bool Recorder::write_device_record(ring::DeviceRecord type, const void* record, size_t bytes,
                                   Use use) {
  if (!is_attached() || !make_room(1 + ring::words_for(bytes), use)) {
    count_drop();
    return false;
  }
  ring::Producer& ring = thread_->ring;
  ring.put(ring::record(ring::tag(ring::Kind::kDevice, static_cast<size_t>(type)), now()));
  ring.put_bytes(record, bytes);
  ring.commit();
  return true;
}

template <typename Record>
uint64_t Recorder::write_launch(Operation operation, std::string_view name, const Launch& launch,
                                Record record) {
  const auto [slot, is_wanted] = admit(operation, Subject::text(name));
  if (!is_wanted) return 0;
  if (slot == NameCache::kMissing) {
    count_drop();
    return 0;
  }
  const uint64_t ticket = last_ticket.fetch_add(1, std::memory_order_relaxed) + 1;
  record.launch = {ticket, launch.correlation, launch.queue, launch.stream, launch.device, slot};
  return write_device_record(record, Use::kBegin) ? ticket : 0;
}

std::string_view Recorder::symbol_of(const KernelLaunch& kernel) {
  if (kernel.symbol.size() > kMaxNameBytes) count(Notice::kLongName);
  return {kernel.symbol.data(), std::min(kernel.symbol.size(), kMaxNameBytes)};
}

uint64_t Recorder::launch(const KernelLaunch& kernel) {
  return write_launch(operation("kernel"), symbol_of(kernel), kernel, record_of(kernel));
}

uint64_t Recorder::launch(const CopyLaunch& copy) {
  return write_launch(operation("copy"), name_of(copy), copy, record_of(copy));
}

std::optional<Notice> Recorder::refusal_of_any_name() const {
  const auto refusal = refusal_for_now(listeners_, is_attached() ? thread_->tid : thread_id());
  return refusal ? refusal : refusal_by(selection::Verdict::kWanted);
}

// Pauses, times and capture ranges apply here, and the choice of names once the name is known.
void Recorder::note_cause(uint64_t id, uint64_t correlation) {
  const bool is_wanted = !refuses(refusal_of_any_name());
  write_device_record(ring::CauseRecord{id, correlation, is_wanted}, Use::kBegin);
}

template <typename Record>
void Recorder::write_report(Operation operation, std::string_view name, const Launch& launch,
                            const WorkTimes& times, Record record) {
  if (state_ == State::kOff) return;
  uint32_t slot = slot_for(operation, Subject::text(name), true);
  if (slot == NameCache::kMissing) return count_drop();
  if (thread_->names.verdict_of(slot) == selection::Verdict::kExcluded) {
    count(Notice::kExcluded);
    slot = NameCache::kMissing;
  }
  record.work.launch = {0, launch.correlation, launch.queue, 0, launch.device, slot};
  record.run = {times.start_ns, times.end_ns, !refusal_of_any_name()};
  write_device_record(record, Use::kBegin);
}

void Recorder::report(const KernelLaunch& kernel, const WorkTimes& times) {
  write_report(operation("kernel"), symbol_of(kernel), kernel, times,
               ring::KernelReportRecord{record_of(kernel), {}});
}

void Recorder::report(const CopyLaunch& copy, const WorkTimes& times) {
  write_report(operation("copy"), name_of(copy), copy, times,
               ring::CopyReportRecord{record_of(copy), {}});
}

void Recorder::describe(const DeviceInfo& device) {
  ring::DescriptionRecord record{device.number, device.ordinal, device.handle, {}};
  std::copy_n(device.name.begin(), std::min(device.name.size(), record.name.size()),
              record.name.begin());
  write_device_record(record);
}

void Recorder::change_memory(const MemoryChange& change, Ticks began) {
  using enum MemoryAction;
  if (state_ == State::kOff) return;
  const auto [slot, is_wanted] = admit(operation("memory"), Subject::text(name_of(change.action)));
  const bool is_free = change.action == kFree || change.action == kFreeScratch;
  write_device_record(
      ring::MemoryRecord{began, change.address, change.bytes, change.correlation, change.device,
                         static_cast<uint16_t>(is_wanted ? slot : NameCache::kMissing), is_free},
      Use::kBegin);
}

}  // namespace furrow::recorder
