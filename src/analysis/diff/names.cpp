#include "analysis/diff/names.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace furrow::analysis::diff {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";

using Rewording = std::pair<std::string_view, std::string_view>;

// PyTorch names a backward operator, and its node, after the library that ran the forward one.
constexpr auto kOperatorWords = std::to_array<Rewording>({
    {"::_", "::"},
    {"cudnn_", ""},
    {"miopen_", ""},
    {"mkldnn_", ""},
    {"native_", ""},
    {"flash_attention", "attention"},
    {"efficient_attention", "attention"},
    {"Cudnn", ""},
    {"Miopen", ""},
    {"Mkldnn", ""},
    {"Native", ""},
    {"FlashAttention", "Attention"},
    {"EfficientAttention", "Attention"},
});

// The first that fits holds.
constexpr auto kCallOpenings = std::to_array<Rewording>({
    {"cuLaunchKernel", "gpuModuleLaunchKernel"},
    {"cuda", "gpu"},
    {"hip", "gpu"},
});

// The name ends with the place's text.
Stem site_stem(std::string_view name, const trace::Place& place) {
  const std::string source = place.line != 0 ? place.file + ":#" : place.module + "+0x#";
  std::string text(name.substr(0, name.size() - place.text().size()));
  text += place.function.empty() ? source : place.function + " (" + source + ")";
  return {std::move(text), true, place.line != 0 ? place.line : place.offset};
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

Stem stem_of(std::string_view name, const trace::Place* place) {
  if (place != nullptr && !place->source().empty()) return site_stem(name, *place);
  if (std::ranges::none_of(name, [](char letter) { return letter >= '0' && letter <= '9'; })) {
    return {std::string(name)};
  }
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

std::string without_vendor(std::string_view name) {
  std::string text(name);
  for (const auto& [opening, common] : kCallOpenings) {
    if (name.starts_with(opening) && name.find(':') == std::string_view::npos)
      return text.replace(0, opening.size(), common);
  }
  for (const auto& [word, common] : kOperatorWords) text = replaced(text, word, common);
  return text;
}

}  // namespace furrow::analysis::diff
