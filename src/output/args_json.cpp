#include "output/args_json.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "output/json_writer.h"

namespace furrow::output {
namespace {

void append_json_value(std::string& out, ArgType type, uint64_t value, std::string_view quote) {
  std::array<char, 32> digits;  // NOLINT(*-member-init)
  const auto append = [&](auto number, auto... base) {
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, base...).ptr);
  };
  if (type == ArgType::kAddress) {  // as a number, many readers would round it
    out.append(quote).append("0x");
    append(value, 16);
    out += quote;
  } else if (type == ArgType::kReal) {
    const auto real = std::bit_cast<double>(value);
    out += std::isfinite(real) ? fmt::format("{}", real)
                               : fmt::format("{0}{1}{0}", quote, real);  // JSON has no such number
  } else if (type == ArgType::kSigned) {
    append(static_cast<int64_t>(value));
  } else {
    append(value);
  }
}

// Each after a comma.
std::string tags_as_members(const trace::Label& label) {
  const std::string& kind = label.operation->kind;
  std::string members = kind.empty() ? "" : R"(,"kind":)" + json_string(kind);
  for (const auto& [key, value] : label.tags)
    members += ',' + json_string(key) + ':' + json_string(value);
  return members;
}

}  // namespace

ArgsJson::ArgsJson(const trace::Label& label, std::string_view quote)
    : fixed_(replaced(tags_as_members(label), "\"", quote)),
      quote_(quote),
      has_result_(label.has_result) {
  const trace::OperationInfo& operation = *label.operation;
  for (size_t at = 0; at < operation.args.size(); ++at) {
    if (at != label.correlation_at)
      args_.push_back({',' + replaced(json_string(operation.args[at].name), "\"", quote) + ':', at,
                       operation.args[at].type});
  }
}

void ArgsJson::append(std::string& out, const uint64_t* values, bool is_unfinished) const {
  if (is_empty()) return;
  const size_t start = out.size();
  out += fixed_;
  for (const Arg& arg : args_) {
    if (is_unfinished && has_result_ && &arg == &args_.back()) break;
    out += arg.key;
    append_json_value(out, arg.type, values[arg.at], quote_);
  }
  if (out.size() == start) out += ',';
  out[start] = '{';
  out += '}';
}

}  // namespace furrow::output
