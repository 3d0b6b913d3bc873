// NVTX's extensions for counters and for structured payloads.

#include <initializer_list>

#include "inprocess/recorder/recorder.h"
#include "inprocess/sources/nvtx/calls.h"
#include "inprocess/sources/nvtx/nccl.h"
#include "inprocess/support/registry.h"

namespace furrow::nvtx {
namespace {

constexpr uint16_t kPayloadModule = 2;
constexpr uint16_t kCounterModule = 4;
constexpr uint64_t kFirstChosenId = 1 << 24;
constexpr uint64_t kFirstIssuedId = uint64_t{1} << 32;

constinit Registry<const char*> counter_names;  // by id and scope
constinit std::atomic<uint64_t> next_counter_id{kFirstIssuedId};

uint64_t register_counter(const Scope* handle, const CounterAttributes* attributes) {
  if (attributes == nullptr || attributes->size < sizeof *attributes) {
    recorder::Recorder(kDomain).count(Notice::kBadAttributes);
    return 0;
  }
  const bool is_chosen = attributes->id >= kFirstChosenId && attributes->id < kFirstIssuedId;
  const uint64_t id = is_chosen ? attributes->id : next_counter_id++;
  counter_names.find_or_add(id, scope_of(handle).name, [attributes](auto& fresh) {
    fresh.value = annotation::permanent_copy(attributes->name);
  });
  return id;
}

void sample(const Scope* handle, uint64_t id, Value value) {
  static constexpr Variants kSample("nvtxCounterSample");
  const auto* counter = counter_names.find(id, scope_of(handle).name);
  recorder::Recorder recorder(kDomain);
  if (counter == nullptr) return recorder.count(Notice::kBadHandle);
  const std::array tags = {Tag{kScopeTag, scope_of(handle).name}};
  recorder.mark(kSample[value], recorder::Subject::text(recorder.checked(counter->value), tags),
                {value.bits});
}

void sample_signed(const Scope* handle, uint64_t id, int64_t value) {
  sample(handle, id, Value::of_signed(value));
}

void sample_real(const Scope* handle, uint64_t id, double value) {
  sample(handle, id, Value::of_real(value));
}

void sample_nothing(const Scope* handle, uint64_t id, uint8_t reason) {
  constexpr uint8_t kIsZero = 0;
  if (reason == kIsZero) sample_signed(handle, id, 0);
}

void skip_sample() { annotation::note_not_recorded("NVTX's structured and batched counters"); }
void skip_events() { annotation::note_not_recorded("NVTX's events that are submitted later"); }

// Even the name of such an event is inside its payload.
template <auto kCall>
auto with_structured_payload(const Scope* handle) {
  Attributes attributes = attributes_of("(structured payload)");
  attributes.payload_type = PayloadType::kStructured;
  return kCall(handle, &attributes);
}

uint64_t register_schema(const Scope* handle, const SchemaAttributes* schema) {
  return handle == &nccl::kScope ? nccl::register_schema(schema) : 0;
}

uint8_t is_domain_enabled(const Scope* /*handle*/) { return 1; }

struct Slot {
  template <typename Call>
  Slot(size_t index, Call* call) : index(index), function(reinterpret_cast<Function>(call)) {}

  size_t index;
  Function function;
};

int fill(const ExtensionInfo::Segment& segment, std::initializer_list<Slot> slots) {
  for (const Slot& slot : slots) {
    if (slot.index < segment.slot_count) segment.slots[slot.index] = slot.function;
  }
  return 1;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtxExtension(
    const ExtensionInfo* info) {
  if (info == nullptr || info->segment_count == 0 || !join()) return 0;
  if (info->module == kCounterModule && info->compatibility == 0x0102) {
    return fill(info->segments[0], {{0, register_counter},
                                    {1, sample_signed},
                                    {2, sample_real},
                                    {3, skip_sample},
                                    {4, sample_nothing},
                                    {5, skip_sample}});
  }
  if (info->module == kPayloadModule &&
      (info->compatibility == 0x0103 || info->compatibility == 0x0104)) {
    return fill(info->segments[0], {{0, register_schema},
                                    {2, &with_structured_payload<mark>},
                                    {3, &with_structured_payload<push_in_domain>},
                                    {4, pop_in_domain},
                                    {5, &with_structured_payload<start>},
                                    {6, stop},
                                    {7, is_domain_enabled},
                                    {16, skip_events},
                                    {17, skip_events}});
  }
  annotation::note_not_recorded("an NVTX extension, or a version of one, that the program uses");
  return 0;
}

}  // namespace furrow::nvtx
