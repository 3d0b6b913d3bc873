#include "collector/described.h"

#include <fmt/core.h>

#include <vector>

#include "ring/device_records.h"

namespace furrow::collector {
namespace {

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

std::optional<ArgType> type_of(char letter) {
  switch (letter) {
    case 'u': return ArgType::kUnsigned;
    case 's': return ArgType::kSigned;
    case 'a': return ArgType::kAddress;
    case 'r': return ArgType::kReal;
    case 'c': return ArgType::kCorrelation;
    default: return std::nullopt;
  }
}

}  // namespace

const trace::StoredOperation* DescribedOperations::find(Domain domain, Shape shape,
                                                        std::string_view op,
                                                        std::string_view args) {
  std::string key = fmt::format("{} {} {} {}", index_of(domain), static_cast<int>(shape), op, args);
  if (const auto found = operations_.find(key); found != operations_.end()) return &found->second;

  std::vector<ArgSpec> specs;
  while (!args.empty()) {
    const std::string_view arg = take_until(args, ',');
    const auto type = arg.size() > 2 ? type_of(arg[0]) : std::nullopt;
    if (!type || specs.size() == kMaxCallArgs + 2) return nullptr;
    specs.push_back({arg.substr(2), *type});
  }

  return &operations_.try_emplace(std::move(key), domain, shape, op, "", specs).first->second;
}

std::optional<trace::ThreadWriter::Name> DescribedOperations::name_in(std::string_view text,
                                                                      Domain domain, Shape shape) {
  constexpr size_t kMostOperations = 1 << 14;  // far more than all APIs have
  if (operations_.size() >= kMostOperations) return std::nullopt;
  const std::string_view op = take_until(text, '\0');
  std::string name(op);
  std::string args = ring::has_correlation(domain) ? fmt::format(",c {}", kCorrelationArg) : "";
  while (!text.empty()) {
    const std::string_view key = take_until(text, '\0');
    const std::string_view value = take_until(text, '\0');
    if (key == kArgsTag) args += fmt::format(",{}", value);
    if (key == kResultTag) args += fmt::format(",{} {}", value, kResultArg);
    if (key == kTextTag) name += fmt::format(": {}", value);
  }
  args.erase(0, 1);
  const trace::StoredOperation* operation = find(domain, shape, op, args);
  if (operation == nullptr) return std::nullopt;
  return trace::ThreadWriter::Name(*operation, std::move(name));
}

}  // namespace furrow::collector
