#include "output/terminal_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <clocale>
#include <cwchar>
#include <map>
#include <optional>
#include <set>

namespace furrow::output {
namespace {

constexpr std::string_view kGap = "...";

// A character with the marks that combine with it.
struct Glyph {
  size_t from;
  size_t width;
};

// Traces are in UTF-8, whatever the user's locale is.
std::vector<Glyph> glyphs_of(std::string_view text) {
  static auto* const kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const former = uselocale(kUtf8);
  std::vector<Glyph> glyphs;
  for (size_t at = 0; at < text.size();) {
    std::mbstate_t state{};
    wchar_t letter = 0;
    const size_t length = std::mbrtowc(&letter, &text[at], text.size() - at, &state);
    const bool is_known = length != 0 && length <= text.size() - at;
    const int width = is_known ? wcwidth(letter) : 1;
    if (width != 0 || glyphs.empty()) glyphs.push_back({at, static_cast<size_t>(std::abs(width))});
    at += is_known ? length : 1;
  }
  uselocale(former);
  return glyphs;
}

// By default the end gets more: a function's own name is there, and its namespaces at the start.
std::string without_middle(std::string_view text, size_t width,
                           std::optional<size_t> head_width = {}) {
  if (width_of(text) <= width) return std::string(text);
  if (width <= kGap.size()) return std::string(kGap.substr(0, width));
  const std::vector<Glyph> glyphs = glyphs_of(text);
  size_t room = width - kGap.size();
  const size_t tail_room = room - head_width.value_or(2 * room / 5);
  size_t head = 0;
  for (; glyphs[head].width + tail_room <= room; ++head) room -= glyphs[head].width;
  size_t tail = glyphs.size();
  for (; glyphs[tail - 1].width <= room; --tail) room -= glyphs[tail - 1].width;
  return fmt::format("{}{}{}", text.substr(0, glyphs[head].from), kGap,
                     tail == glyphs.size() ? "" : text.substr(glyphs[tail].from));
}

// What is inside the longest pair of brackets.
std::string_view longest_bracketed(std::string_view text) {
  std::string_view longest;
  std::vector<size_t> open;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '<' || text[at] == '(') open.push_back(at);
    if (open.empty() || text[at] != (text[open.back()] == '<' ? '>' : ')')) continue;
    const std::string_view inside = text.substr(open.back() + 1, at - open.back() - 1);
    if (inside.size() > longest.size() && open.back() != 0) longest = inside;
    open.pop_back();
  }
  return longest;
}

// Keeps the word in which the name parts from the one most like it.
std::string around_difference(std::string_view name, size_t common, size_t width) {
  constexpr size_t kMostBytesAfter = 12;
  size_t end = std::min(common + 1, name.size());
  const auto goes_on = [&](unsigned char byte) {
    return byte >= 0x80 ||
           (end < common + kMostBytesAfter && (std::isalnum(byte) != 0 || byte == '_'));
  };
  while (end < name.size() && goes_on(static_cast<unsigned char>(name[end]))) ++end;
  const size_t head_width = width_of(name.substr(0, end));
  // Given the room, the end stays too: a function's own name is there.
  constexpr size_t kRoomForBoth = 36;
  if (const size_t tail_room = 2 * width / 5;
      width >= kRoomForBoth && head_width + tail_room > width) {
    const std::string tail = without_middle(name.substr(end), tail_room, 0);
    return without_middle(name.substr(0, end), width - width_of(tail)) + tail;
  }
  if (head_width + kGap.size() <= width) return without_middle(name, width, head_width);
  return without_middle(fmt::format("{}{}", name.substr(0, end), end < name.size() ? kGap : ""),
                        width);
}

size_t common_length(std::string_view left, std::string_view right) {
  return static_cast<size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
}

}  // namespace

size_t width_of(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text.size();
  size_t width = 0;
  for (const Glyph& glyph : glyphs_of(text)) width += glyph.width;
  return width;
}

std::string shortened_in_middle(std::string_view name, size_t width) {
  if (width_of(name) <= width) return std::string(name);
  const size_t indent = std::min(name.find_first_not_of(' '), width / 2);
  std::string text(name.substr(indent));
  width -= indent;
  for (size_t now = width_of(text); now > width; now = width_of(text)) {
    const std::string_view inside = longest_bracketed(text);
    const size_t inside_width = width_of(inside);
    if (inside_width <= kGap.size()) break;
    constexpr size_t kLeastWorthShowing = 12;
    const size_t room = inside_width - std::min(inside_width, now - width);
    text.replace(static_cast<size_t>(inside.data() - text.data()), inside.size(),
                 room < kLeastWorthShowing ? std::string(kGap) : without_middle(inside, room));
  }
  constexpr std::string_view kEmptied = "(...)";
  if (width_of(text) > width && text.ends_with(kEmptied)) {
    text.resize(text.size() - kEmptied.size());
    text.resize(text.find_last_not_of(' ') + 1);
  }
  return std::string(indent, ' ') + without_middle(text, width);
}

void shorten_apart(const std::vector<std::string*>& names, size_t width) {
  if (std::ranges::all_of(names, [&](const auto* name) { return width_of(*name) <= width; }))
    return;
  std::map<std::string, std::string> short_forms;
  for (const std::string* name : names) short_forms.try_emplace(*name);
  std::map<std::string, std::vector<const std::string*>> alike;  // each in order of name
  for (const auto& [name, form] : short_forms)
    alike[shortened_in_middle(name, width)].push_back(&name);

  std::set<std::string> taken;
  for (const auto& [form, group] : alike) taken.insert(form);
  size_t numbered = 0;
  for (const auto& [form, group] : alike) {
    for (size_t at = 0; at < group.size(); ++at) {
      const std::string& name = *group[at];
      std::string& own = short_forms[name] = form;
      if (group.size() == 1 || name == form) continue;
      const size_t common =
          std::max(at == 0 ? 0 : common_length(name, *group[at - 1]),
                   at + 1 == group.size() ? 0 : common_length(name, *group[at + 1]));
      own = around_difference(name, common, width);
      while (!taken.insert(own).second) {
        const std::string number = fmt::format(" #{}", ++numbered);
        own = shortened_in_middle(name, width - std::min(width, number.size())) + number;
      }
    }
  }
  for (std::string* name : names) *name = short_forms[*name];
}

std::string indent_for(size_t depth, size_t columns, size_t step) {
  constexpr size_t kWidest = 48;
  const size_t room = columns == 0 ? kWidest : std::min(columns / (2 + 2 * step), kWidest);
  const size_t deepest = room / step;
  std::string text(step * std::min(depth, deepest), ' ');
  return depth > deepest ? fmt::format("{}[{}] ", text, depth) : text;
}

std::string fitted_line(size_t columns, std::string_view before, std::string_view name,
                        std::string_view after) {
  if (columns == 0) return fmt::format("{}{}{}", before, name, after);
  const size_t rest = std::min(width_of(before) + width_of(after), columns);
  return without_middle(
      fmt::format("{}{}{}", before,
                  shortened_in_middle(name, std::max(columns - rest, columns / 3)), after),
      columns);
}

}  // namespace furrow::output
