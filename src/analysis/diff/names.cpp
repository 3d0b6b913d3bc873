#include "analysis/diff/names.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace furrow::analysis::diff {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

// "parallel @ f (a.c:42)", "parallel @ f (a.so+0x1a2b)" or "parallel @ a.so+0x1a2b".
std::optional<Stem> site_stem(std::string_view name) {
  if (name.find(" @ ") == std::string_view::npos) return std::nullopt;
  const std::string_view closing = name.ends_with(')') ? ")" : "";
  name.remove_suffix(closing.size());
  for (const auto& [lead, base] : {std::pair<std::string_view, int>{":", 10}, {"+0x", 16}}) {
    const size_t at = name.rfind(lead);
    if (at == std::string_view::npos) continue;
    uint64_t place = 0;
    const auto [end, error] =
        std::from_chars(name.begin() + at + lead.size(), name.end(), place, base);
    if (error == std::errc() && end == name.end()) {
      return Stem{std::string(name.substr(0, at + lead.size())).append("#").append(closing), true,
                  place};
    }
  }
  return std::nullopt;
}

// How long the number at the start of `text` is, or 0.
size_t number_length(std::string_view text, bool starts_word) {
  constexpr size_t kShortestId = 8;  // a shorter run of hex digits may be a word
  const auto run_of = [&](std::string_view digits, size_t from) {
    return std::min(text.find_first_not_of(digits, from), text.size());
  };
  if (text.starts_with("0x")) return run_of(kHexDigits, 2);
  if (starts_word) {
    const std::string_view id = text.substr(0, run_of(kHexDigits, 0));
    if (id.size() >= kShortestId && id.find_first_of(kDigits) != std::string_view::npos) {
      return id.size();
    }
  }
  return run_of(kDigits, 0);
}

}  // namespace

Stem stem_of(std::string_view name) {
  if (std::ranges::none_of(name, [](char letter) { return letter >= '0' && letter <= '9'; })) {
    return {std::string(name)};
  }
  if (auto site = site_stem(name)) return *std::move(site);
  Stem stem;
  while (!name.empty()) {
    const bool starts_word =
        stem.text.empty() || kHexDigits.find(stem.text.back()) == std::string_view::npos;
    const size_t length = number_length(name, starts_word);
    stem.text += length == 0 ? name[0] : '#';
    name.remove_prefix(std::max<size_t>(length, 1));
  }
  return stem;
}

}  // namespace furrow::analysis::diff
