// Gives a tool the arguments of a call to one of AMD's runtimes, with their values in words.
#include <algorithm>
#include <bit>
#include <cinttypes>
#include <cstdio>
#include <string>

#include "rocprofiler/sdk/amd/call_kinds.h"

namespace furrow::sdk {
namespace {

std::string number_in_words(const char* place, uint8_t size, amd::Form form) {
  const uint64_t word = amd::word_at(place, size, form);
  if (form == amd::Form::kUnsigned) return std::to_string(word);
  if (form == amd::Form::kSigned) return std::to_string(static_cast<int64_t>(word));
  std::array<char, 32> digits{};
  if (form == amd::Form::kReal) {
    std::snprintf(digits.data(), digits.size(), "%g", std::bit_cast<double>(word));
  } else {
    std::snprintf(digits.data(), digits.size(), "%#" PRIx64, word);
  }
  return word != 0 || form == amd::Form::kReal ? digits.data() : "(null)";
}

std::string bytes_in_words(const char* place, size_t size) {
  std::string text;
  for (const char byte : std::string_view(place, size)) {
    for (const int shift : {4, 0}) text += "0123456789abcdef"[byte >> shift & 0xf];
  }
  return text;
}

std::string value_in_words(const char* place, const amd::ValueType& type) {
  if (type.form != amd::Form::kStruct) return number_in_words(place, type.size, type.form);
  if (type.fields.empty()) return bytes_in_words(place, type.size);
  if (type.fields.size() == 1) return "handle=" + std::to_string(amd::number_at<uint64_t>(place));
  std::string text;
  for (const auto& [name, offset, size, form] : type.fields) {
    text += text.empty() ? "{" : ", ";
    text += name + ('=' + number_in_words(place + offset, size, form));
  }
  return text + '}';
}

// Whether the call has freed what its argument points to.
bool has_freed_its_target(const rocprofiler_callback_tracing_record_t& record) {
  return record.kind == ROCPROFILER_CALLBACK_TRACING_HIP_COMPILER_API &&
         record.operation == ROCPROFILER_HIP_COMPILER_API_ID___hipUnregisterFatBinary &&
         record.phase == ROCPROFILER_CALLBACK_PHASE_EXIT;
}

}  // namespace

rocprofiler_status_t tell_arguments(const rocprofiler_callback_tracing_record_t& record,
                                    rocprofiler_callback_tracing_operation_args_cb_t callback,
                                    int32_t most_steps, void* data) {
  const auto* table = std::ranges::find(kCallKinds, record.kind,
                                        [](const CallKind& each) { return each.kind.called; });
  if (table == kCallKinds.end()) return ROCPROFILER_STATUS_ERROR_NOT_IMPLEMENTED;
  if (record.payload == nullptr) return ROCPROFILER_STATUS_ERROR_INVALID_ARGUMENT;
  const std::span operations =
      amd::operations_in(static_cast<amd::Table>(table - kCallKinds.begin()));
  const auto id = static_cast<size_t>(record.operation);
  if (id >= operations.size()) return ROCPROFILER_STATUS_ERROR_OPERATION_NOT_FOUND;

  const bool may_follow = most_steps > 0 && !has_freed_its_target(record);
  const char* names = operations[id].parameter_names;
  size_t end = 0;
  uint32_t number = 0;
  for (const amd::ValueType* type : operations[id].signature->parameters) {
    const size_t offset = amd::place_after(end, *type);
    end = offset + type->size;
    const char* place = static_cast<const char*>(record.payload) + kArgsOffset + offset;
    const char* target =
        type->form == amd::Form::kAddress ? amd::number_at<const char*>(place) : nullptr;
    const bool is_text = target != nullptr && type == &amd::kValueType<const char*>;
    const bool is_followed = target != nullptr && type->pointee != nullptr && may_follow;
    const std::string text = is_text       ? target
                             : is_followed ? value_in_words(target, *type->pointee)
                                           : value_in_words(place, *type);
    if (callback(record.kind, record.operation, number++, place, type->stars, type->info->name(),
                 amd::take_name(names), text.c_str(), is_followed ? 1 : 0, data) != 0) {
      break;
    }
  }
  return ROCPROFILER_STATUS_SUCCESS;
}

}  // namespace furrow::sdk
