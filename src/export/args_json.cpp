#include "export/args_json.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace furrow::exporting {
namespace {

void append_json_value(std::string& out, ArgType type, uint64_t value) {
  std::array<char, 32> digits;  // NOLINT(*-member-init)
  const auto append = [&](auto number, auto... base) {
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, base...).ptr);
  };
  if (type == ArgType::kAddress) {  // as a number, many readers would round it
    out += "\"0x";
    append(value, 16);
    out += '"';
  } else if (type == ArgType::kReal) {
    const auto real = std::bit_cast<double>(value);
    out += std::isfinite(real) ? fmt::format("{}", real)
                               : fmt::format("\"{}\"", real);  // JSON has no such number
  } else if (type == ArgType::kSigned) {
    append(static_cast<int64_t>(value));
  } else {
    append(value);
  }
}

}  // namespace

ArgsJson::ArgsJson(const trace::Label& label) : has_result_(label.has_result) {
  const trace::OperationInfo& operation = *label.operation;
  if (!operation.kind.empty()) fixed_ = R"(,"kind":)" + json_string(operation.kind);
  for (const auto& [key, value] : label.tags)
    fixed_ += ',' + json_string(key) + ':' + json_string(value);
  for (size_t at = 0; at < operation.args.size(); ++at) {
    if (at != label.correlation_at)
      args_.push_back(
          {',' + json_string(operation.args[at].name) + ':', at, operation.args[at].type});
  }
}

void ArgsJson::append(std::string& out, const uint64_t* values, bool is_unfinished) const {
  if (is_empty()) return;
  const size_t start = out.size();
  out += fixed_;
  for (const Arg& arg : args_) {
    if (is_unfinished && has_result_ && &arg == &args_.back()) break;
    out += arg.key;
    append_json_value(out, arg.type, values[arg.at]);
  }
  if (out.size() == start) out += ',';
  out[start] = '{';
  out += '}';
}

}  // namespace furrow::exporting
