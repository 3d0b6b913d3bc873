#include "export/rocpd/terms.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/text.h"
#include "export/args_json.h"
#include "model/domains.h"

namespace furrow::exporting::rocpd {
namespace {

struct CategorySpec {
  std::string_view domain;
  std::string_view name_start;
  std::string_view category;
};

// The first that fits counts.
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
    {"alloc", "allocate scratch", "SCRATCH_MEMORY"},
    {"alloc", "free scratch", "SCRATCH_MEMORY"},
    {"alloc", "", "MEMORY_ALLOCATION"},
});

std::string as_constant(std::string words) {
  for (char& letter : words) {
    if (letter == ' ') letter = '_';
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return words;
}

bool is_marker(const trace::Label& label) {
  const auto found = std::ranges::find(kDomains, label.operation->domain, &DomainSpec::name);
  return found != kDomains.end() && is_annotation(static_cast<Domain>(found - kDomains.begin()));
}

}  // namespace

Home home_of(const trace::Label& label) {
  if (label.shape == Shape::kCounter) return Home::kCounter;
  if (label.shape == Shape::kMark) return Home::kSample;
  const std::string& domain = label.operation->domain;
  if (domain == furrow::name_of(Domain::kKernel)) return Home::kKernel;
  if (domain == furrow::name_of(Domain::kCopy)) return Home::kCopy;
  return domain == furrow::name_of(Domain::kAlloc) ? Home::kAllocation : Home::kRegion;
}

// rocpd's tools group categories by what comes before the first underscore.
std::string category_of(const trace::Label& label) {
  if (label.shape == Shape::kCounter) return "COUNTER";
  for (const auto& [domain, name_start, category] : kCategories) {
    if (domain == label.operation->domain && label.name.starts_with(name_start))
      return std::string(category);
  }
  return fmt::format("{}{}_API", is_marker(label) ? "MARKER_" : "",
                     as_constant(label.operation->domain));
}

std::string name_of(const trace::Label& label) {
  return home_of(label) == Home::kCopy ? "MEMORY_COPY_" + as_constant(label.name) : label.name;
}

// rocpd's tools need a `message` in any that is not empty, and show it as the event's name.
std::string extdata_of(const trace::Label& label) {
  const trace::OperationInfo& operation = *label.operation;
  const Home home = home_of(label);
  if (home == Home::kKernel || home == Home::kCopy) return "{}";
  const std::string tags = tags_as_members(label);
  if (!is_marker(label) && operation.op == label.name && tags.empty()) return "{}";
  return fmt::format(R"({{"message":{},"op":{}{}}})", json_string(label.name),
                     json_string(operation.op), tags);
}

std::string_view type_of(ArgType type) {
  if (type == ArgType::kAddress) return "void*";
  if (type == ArgType::kReal) return "double";
  return type == ArgType::kSigned ? "long" : "unsigned long";
}

std::string text_of(ArgType type, uint64_t word) {
  if (type == ArgType::kAddress) return fmt::format("{:#x}", word);
  if (type == ArgType::kReal) return fmt::format("{}", std::bit_cast<double>(word));
  return type == ArgType::kSigned ? fmt::to_string(static_cast<int64_t>(word))
                                  : fmt::to_string(word);
}

double real_of(ArgType type, uint64_t word) {
  if (type == ArgType::kReal) return std::bit_cast<double>(word);
  return type == ArgType::kSigned ? static_cast<double>(static_cast<int64_t>(word))
                                  : static_cast<double>(word);
}

}  // namespace furrow::exporting::rocpd
