#include "trace/format/label_text.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace furrow::trace {
namespace {

// The first, for a name that a later release has added.
template <typename Enum>
Enum named(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return static_cast<Enum>(found == names.end() ? 0 : found - names.begin());
}

}  // namespace

std::string label_text(std::string_view title, const Place& place) {
  std::string text(title);
  add_tag(text, "@function", place.function);
  add_tag(text, "@file", place.file);
  if (place.line != 0) add_tag(text, "@line", std::to_string(place.line));
  add_tag(text, "@module", place.module);
  if (place.offset != 0) add_tag(text, "@offset", std::to_string(place.offset));
  if (place.language != Language::kNative) add_tag(text, "@language", name_of(place.language));
  if (place.layer != Layer::kProgram) add_tag(text, "@layer", name_of(place.layer));
  if (place.is_inlined) add_tag(text, "@inlined", "1");
  return text;
}

void add_tag(std::string& text, std::string_view key, std::string_view value) {
  if (!value.empty()) text.append(1, '\0').append(key).append(1, '\0').append(value);
}

std::string_view take_part(std::string_view& text) {
  const std::string_view part = text.substr(0, text.find('\0'));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

std::vector<std::string> parts_of(std::string_view text) {
  std::vector<std::string> parts;
  while (!text.empty()) parts.emplace_back(take_part(text));
  return parts;
}

void read_label_text(std::string_view text, Label& label) {
  label.name = to_utf8(take_part(text));
  if (text.starts_with('@')) {
    Place place;
    while (text.starts_with('@')) {
      const std::string_view key = take_part(text);
      const std::string_view value = take_part(text);
      if (key == "@function") place.function = to_utf8(value);
      if (key == "@file") place.file = to_utf8(value);
      if (key == "@line") std::from_chars(value.begin(), value.end(), place.line);
      if (key == "@module") place.module = to_utf8(value);
      if (key == "@offset") std::from_chars(value.begin(), value.end(), place.offset);
      if (key == "@language") place.language = named<Language>(kLanguages, value);
      if (key == "@layer") place.layer = named<Layer>(kLayers, value);
      if (key == "@inlined") place.is_inlined = true;
    }
    if (const std::string known = place.text(); !known.empty()) {
      label.title_bytes = static_cast<uint32_t>(label.name.size());
      label.name.append(label.name.empty() ? "" : kPlaceJoint).append(known);
      label.place = std::make_shared<const Place>(std::move(place));
    }
  }
  while (!text.empty()) label.tags.push_back({to_utf8(take_part(text)), to_utf8(take_part(text))});
}

}  // namespace furrow::trace
