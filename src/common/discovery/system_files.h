// The text files of /sys and /proc. Whatever is missing or malformed reads as empty, or as 0.
#pragma once

#include <dirent.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/support/brief_file.h"

namespace furrow::system_files {

inline constexpr std::string_view kBlanks = " \t\r\n";

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

inline std::string text_of(const std::string& path) {
  constexpr size_t kMostBytes = 64 << 20;
  const BriefFile file(path.c_str(), O_RDONLY | O_NONBLOCK);
  std::string text;
  std::array<char, 4096> piece;
  while (text.size() < kMostBytes) {
    const size_t count = file.read(piece.data(), piece.size());
    if (count == 0) break;
    text.append(piece.data(), count);
  }
  return std::string(trimmed(text));
}

// Trimmed, and without the empty ones.
inline std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find_first_of(separators, begin), text.size());
    const std::string_view piece = trimmed(text.substr(begin, end - begin));
    if (!piece.empty()) pieces.push_back(piece);
  }
  return pieces;
}

// The number that `text` starts with, so that "32K" is 32.
template <typename Number = uint32_t>
Number leading_number(std::string_view text, int base = 10) {
  Number number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

template <typename Number = uint32_t>
std::optional<Number> whole_number(std::string_view text, int base = 10) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// The rest of the first line that has `key`, then `separator`.
inline std::string_view value_in(std::string_view text, std::string_view key, char separator) {
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    const std::string_view line = text.substr(begin, end - begin);
    const size_t split = line.find(separator);
    if (split != line.npos && trimmed(line.substr(0, split)) == key) {
      return trimmed(line.substr(split + 1));
    }
  }
  return {};
}

struct NumberedFolder {
  uint32_t number;
  std::string path;  // ends in a slash
};

// The entries of `folder` whose names are `prefix` and a number, in numerical order.
inline std::vector<NumberedFolder> numbered_folders(const std::string& folder,
                                                    std::string_view prefix = "") {
  DIR* listing = opendir(folder.c_str());
  if (listing == nullptr) return {};
  std::vector<NumberedFolder> found;
  while (const dirent* entry = readdir(listing)) {
    const std::string_view name = entry->d_name;
    if (!name.starts_with(prefix)) continue;
    if (const auto number = whole_number(name.substr(prefix.size()))) {
      found.push_back({*number, folder + "/" + entry->d_name + "/"});
    }
  }
  closedir(listing);
  std::ranges::sort(found, {}, &NumberedFolder::number);
  return found;
}

// Whether a list such as "0-3,8" has `cpu`.
inline bool lists_cpu(std::string_view list, uint32_t cpu) {
  return std::ranges::any_of(pieces_of(list, ","), [cpu](std::string_view range) {
    const size_t dash = range.find('-');
    const auto first = whole_number(range.substr(0, dash));
    const auto last = dash == range.npos ? first : whole_number(range.substr(dash + 1));
    return first && last && *first <= cpu && cpu <= *last;
  });
}

}  // namespace furrow::system_files
