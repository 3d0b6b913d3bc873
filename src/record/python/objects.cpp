#include "record/python/objects.h"

#include <utf8/unchecked.h>

namespace furrow::python {
namespace {

constexpr uint64_t kMostBytes = 256 << 10, kMostCodePoints = 4096, kMostItems = 4096;
constexpr size_t kMostTypes = 1024;

void append_code_point(std::string& text, uint32_t point) {
  if (point >= 0xdc80 && point <= 0xdcff)  // Python's stand-in for a byte that was not UTF-8
    text += static_cast<char>(point);
  else if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
    text += "\ufffd";
  else
    utf8::unchecked::append(point, std::back_inserter(text));
}

}  // namespace

uint64_t Objects::word(uint64_t address) const {
  return is_pointer(address) ? memory.at<uint64_t>(address).value_or(0) : 0;
}

std::string Objects::raw(Extent extent) const {
  if (extent.size > kMostBytes || !is_pointer(extent.start)) return {};
  std::string read(extent.size, '\0');
  if (memory.read(extent.start, read) != read.size()) read.clear();
  return read;
}

bool Objects::is_a(uint64_t object, std::string_view type_name) {
  const uint64_t type = is_pointer(object) ? word(object + layout.object.type) : 0;
  if (!is_pointer(type)) return false;
  if (type_names_.size() >= kMostTypes) type_names_.clear();
  const auto [known, is_new] = type_names_.try_emplace(type);
  if (is_new) {
    char name[16] = {};
    memory.read(word(type + layout.object.type_name), {name, sizeof name - 1});
    known->second = name;
  }
  return known->second == type_name;
}

std::optional<Objects::Text> Objects::text(uint64_t object) const {
  const std::string head = raw({object, layout.text.ascii});
  const uint64_t length = field(head, layout.object.size);
  const uint32_t state = field<uint32_t>(head, layout.text.state) >> layout.text.kind_bit;
  const size_t width = state & 7;
  const bool is_compact = (state & 8) != 0, is_ascii = (state & 16) != 0;
  if (length > kMostCodePoints || (width != 1 && width != 2 && width != 4)) return {};

  const uint64_t tail = object + (is_compact && is_ascii ? layout.text.ascii : layout.text.compact);
  const uint64_t letters = is_compact ? tail : word(tail);
  Text text;
  text.address = is_compact ? object + layout.object.size : letters;
  text.raw = raw({text.address, letters - text.address + length * width});
  if (text.raw.empty()) return {};
  for (size_t at = letters - text.address; at + width <= text.raw.size(); at += width) {
    uint32_t point = 0;
    std::memcpy(&point, &text.raw[at], width);
    append_code_point(text.utf8, point);
  }
  return text;
}

std::string Objects::bytes(uint64_t object) const {
  return raw({object + layout.object.bytes, word(object + layout.object.size)});
}

std::vector<uint64_t> Objects::items(uint64_t tuple) const {
  const uint64_t size_at = tuple + layout.object.size;
  const std::string all = raw({size_at + 8, 8 * std::min(word(size_at), kMostItems)});
  std::vector<uint64_t> found;
  for (size_t at = 0; at < all.size(); at += 8) found.push_back(field(all, at));
  return found;
}

}  // namespace furrow::python
