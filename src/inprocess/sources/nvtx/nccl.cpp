#include "inprocess/sources/nvtx/nccl.h"

#include <algorithm>

#include "common/model/process_groups.h"
#include "inprocess/recorder/recorder.h"
#include "inprocess/support/field.h"
#include "inprocess/support/registry.h"

namespace furrow::nvtx::nccl {
namespace {

struct Schema {
  size_t bytes;
  uint8_t count;
  std::array<Field, kMaxCallArgs> fields;
  FixedText<kMaxTagBytes> args;
  uint8_t communicator_at;  // these two count from 1, and are 0 where it has none
  uint8_t bytes_at;
};

constinit Registry<Schema> schemas;  // by id
constinit Registry<CallSpec> calls;  // by schema's id and name
constexpr Schema kNoSchema{};

// Of no bytes if it is no integer. A type that NCCL has registered is one of its enumerations.
Field field_of(const SchemaEntry& entry) {
  const auto offset = static_cast<uint16_t>(entry.offset);
  if (entry.flags != 0 || entry.name == nullptr || entry.offset != offset) return {};
  switch (entry.type) {
    case EntryType::kInt:
    case EntryType::kInt32: return {'s', 4, offset};
    case EntryType::kUnsigned:
    case EntryType::kUnsigned32: return {'u', 4, offset};
    case EntryType::kInt64: return {'s', 8, offset};
    case EntryType::kUnsigned64:
    case EntryType::kSize: return {'u', 8, offset};
    case EntryType::kAddress: return {'a', 8, offset};
    default: return entry.type >= EntryType::kRegistered ? Field{'s', 4, offset} : Field{};
  }
}

// "Message size [bytes]" becomes message_size_bytes.
FixedText<32> identifier_of(std::string_view title) {
  FixedText<32> name;
  bool is_after_gap = false;
  for (const char given : title) {
    const char letter = given >= 'A' && given <= 'Z' ? static_cast<char>(given - 'A' + 'a') : given;
    const bool is_kept = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    if (is_kept && is_after_gap && !name.view().empty()) name << "_";
    if (is_kept) name << std::string_view(&letter, 1);
    is_after_gap = !is_kept;
  }
  return name;
}

void fill_schema(Schema& schema, const SchemaAttributes& given) {
  for (const SchemaEntry& entry : std::span(given.entries, given.entry_count)) {
    const Field field = field_of(entry);
    if (field.bytes == 0 || schema.count == schema.fields.size()) continue;
    const auto name = identifier_of(entry.name);
    // An offset of 0 after the first stands for the next that fits, which NCCL never relies on.
    if (name.view().empty() || (field.offset == 0 && &entry != given.entries)) continue;
    schema.args << (schema.count == 0 ? "" : ",") << std::string_view(&field.type, 1) << " "
                << name.view();
    schema.fields[schema.count++] = field;
    if (name.view() == "nccl_communicator_id") schema.communicator_at = schema.count;
    if (name.view() == "message_size_bytes") schema.bytes_at = schema.count;
    schema.bytes = std::max<size_t>(schema.bytes, field.offset + field.bytes);
  }
}

struct CollectiveCall {
  const char* name;
  CallSpec mark;
};

constexpr CollectiveCall collective_call(const char* name, Detail kind) {
  return {name, groups::join_mark(Domain::kNccl, kind)};
}

constexpr std::array kCollectiveCalls = {
    collective_call("ncclAllReduce", Detail::kAllReduce),
    collective_call("ncclAllGather", Detail::kAllGather),
    collective_call("ncclReduceScatter", Detail::kReduceScatter),
    collective_call("ncclAlltoAll", Detail::kAllToAll),
    collective_call("ncclBroadcast", Detail::kBroadcast),
    collective_call("ncclReduce", Detail::kReduce),
    collective_call("ncclGather", Detail::kGather),
    collective_call("ncclScatter", Detail::kScatter)};

constinit Registry<std::atomic<uint64_t>> begun_collectives;  // by communicator

// A communicator's id is the same on all its ranks, and they call its collectives in one order.
void mark_collective(recorder::Recorder& recorder, std::string_view name, const Schema& schema,
                     const uint64_t* args) {
  if (schema.communicator_at == 0) return;
  const auto* call = std::ranges::find(kCollectiveCalls, name, &CollectiveCall::name);
  if (call == kCollectiveCalls.end()) return;
  const uint64_t id = args[schema.communicator_at - 1];
  auto* const begun = begun_collectives.find_or_add(id, "");
  if (begun == nullptr) return;
  const std::array<uint64_t, 4> words = {schema.bytes_at != 0 ? args[schema.bytes_at - 1] : 0,
                                         groups::number_from(mix(1, id)), begun->value++, 0};
  recorder.mark(call->mark, name, words.data());
}

}  // namespace

uint64_t register_schema(const SchemaAttributes* schema) {
  if (schema == nullptr || schema->entries == nullptr ||
      (schema->given & SchemaAttributes::kNeeded) != SchemaAttributes::kNeeded) {
    return 0;
  }
  schemas.find_or_add(schema->id, "", [schema](auto& fresh) { fill_schema(fresh.value, *schema); });
  return schema->id;
}

void begin(const char* name, const Attributes& attributes) {
  const auto* payload = attributes.payload_type == PayloadType::kStructured
                            ? reinterpret_cast<const StructuredPayload*>(attributes.payload)
                            : nullptr;
  const auto* known = payload != nullptr ? schemas.find(payload->schema, "") : nullptr;
  const bool is_readable =
      known != nullptr && payload->data != nullptr && payload->bytes >= known->value.bytes;
  const Schema& schema = is_readable ? known->value : kNoSchema;
  std::array<uint64_t, kMaxCallArgs> args;  // NOLINT(*-member-init)
  for (size_t at = 0; at < schema.count; ++at) args[at] = schema.fields[at].read(payload->data);

  static constexpr CallSpec kUnknown{Domain::kNccl, 0, 0, "(no memory)", ""};
  recorder::Recorder recorder(Domain::kNccl);
  const auto* call = calls.find_or_add(
      is_readable ? payload->schema : 0, recorder.checked(name), [&](auto& fresh) {
        fresh.value = {Domain::kNccl, schema.count, 0, fresh.text(), schema.args.c_str()};
      });
  recorder.begin_call(call != nullptr ? call->value : kUnknown, 0, args.data());
  if (call != nullptr) mark_collective(recorder, call->value.name, schema, args.data());
}

}  // namespace furrow::nvtx::nccl
