#include "output/export/rocpd/terms.h"

#include <fmt/format.h>

#include <array>

#include "analysis/reading.h"
#include "output/json_writer.h"

namespace furrow::output::rocpd {
namespace {

struct CategorySpec {
  std::string_view domain;
  std::string_view op_start;
  std::string_view category;
};

// rocpd splits AMD's functions by the dispatch table that they are in. The first row that fits
// holds.
constexpr auto kCategories = std::to_array<CategorySpec>({
    {"roctx", "", "MARKER_CORE_RANGE_API"},
    {"hip", "__hip", "HIP_COMPILER_API_EXT"},
    {"hip", "", "HIP_RUNTIME_API_EXT"},
    {"hsa", "hsa_amd_", "HSA_AMD_EXT_API"},
    {"hsa", "hsa_ext_program", "HSA_FINALIZE_EXT_API"},
    {"hsa", "hsa_ext_", "HSA_IMAGE_EXT_API"},
    {"hsa", "", "HSA_CORE_API"},
    {"kernel", "", "KERNEL_DISPATCH"},
    {"copy", "", "MEMORY_COPY"},
    {"alloc", "", "MEMORY_ALLOCATION"},
});

std::string as_constant(std::string words) {
  for (char& letter : words) {
    if (letter == ' ') letter = '_';
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return words;
}

bool is_marker(const trace::Label& label) { return label.role() == Role::kAnnotation; }

}  // namespace

EventTable table_of(const trace::Label& label) {
  if (label.shape == Shape::kCounter) return EventTable::kCounter;
  if (label.shape == Shape::kMark) return EventTable::kSample;
  if (label.role() == Role::kKernel) return EventTable::kKernel;
  if (label.role() == Role::kCopy) return EventTable::kCopy;
  return is_memory_change(label.role()) ? EventTable::kAllocation : EventTable::kRegion;
}

// rocpd's tools group categories by what comes before the first underscore.
std::string category_of(const trace::Label& label) {
  if (label.shape == Shape::kCounter) return "COUNTER";
  if (label.detail() == Detail::kScratch) return "SCRATCH_MEMORY";
  for (const auto& [domain, op_start, category] : kCategories) {
    if (domain == label.operation->domain && label.operation->op.starts_with(op_start))
      return std::string(category);
  }
  return fmt::format("{}{}_API", is_marker(label) ? "MARKER_" : "",
                     as_constant(label.operation->domain));
}

std::string name_of(const trace::Label& label) {
  return table_of(label) == EventTable::kCopy ? "MEMORY_COPY_" + as_constant(label.name)
                                              : label.name;
}

// rocpd's tools need a `message` in any that is not empty, and show it as the event's name.
std::string extdata_of(const trace::Label& label) {
  const trace::OperationInfo& operation = *label.operation;
  const EventTable table = table_of(label);
  if (table == EventTable::kKernel || table == EventTable::kCopy) return "{}";
  const bool has_tags = !operation.kind.empty() || !label.tags.empty();
  if (!is_marker(label) && operation.op == label.name && !has_tags) return "{}";
  return JsonWriter::text([&](JsonWriter& json) {
    json.add("message", label.name).add("op", operation.op);
    if (!operation.kind.empty()) json.add("kind", operation.kind);
    for (const auto& [key, value] : label.tags) json.add(key, value);
  });
}

std::string_view type_of(ArgType type) {
  if (type == ArgType::kAddress) return "void*";
  if (type == ArgType::kReal) return "double";
  return type == ArgType::kSigned ? "long" : "unsigned long";
}

std::string text_of(ArgType type, uint64_t word) {
  if (type == ArgType::kAddress) return fmt::format("{:#x}", word);
  return analysis::with_value(type, word, [](auto value) { return fmt::to_string(value); });
}

}  // namespace furrow::output::rocpd
