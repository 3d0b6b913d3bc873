// The programs that traced processes have started and that Furrow cannot follow.
//
// An exec that succeeds does not return, so a process enters the program beforehand, and takes that
// back if the call fails. What is left when the recording ends did run.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace furrow::ring {

class UnfollowedPrograms {
 public:
  static constexpr size_t kTextBytes = 496;
  using Starts = std::atomic<uint32_t>;

  // Counts a start, which the caller takes back by lowering the result. Uses no lock.
  Starts& enter(std::string_view text) {
    text = {text.data(), std::min(text.size(), kTextBytes - 1)};
    Starts& starts = starts_of(text);
    ++starts;
    return starts;
  }

  // Gives `visit` the text of each program that ran. An entry that was written over is left out.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Entry& entry : entries_) {
      const std::string_view text(entry.text.data(), strnlen(entry.text.data(), kTextBytes));
      if (entry.starts != 0 && entry.key == key_of(text)) visit(text);
    }
  }

  // Whether programs ran for which there was no room.
  [[nodiscard]] bool has_more() const {
    const Entry& last = entries_.back();
    return other_starts_ != 0 &&
           last.key == key_of({last.text.data(), strnlen(last.text.data(), kTextBytes)});
  }

 private:
  struct Entry {
    std::atomic<uint64_t> key;  // 0: free
    Starts starts;
    std::array<char, kTextBytes> text;
  };

  // FNV-1a, and never 0.
  static uint64_t key_of(std::string_view text) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const char letter : text) hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
    return hash | 1;
  }

  Starts& starts_of(std::string_view text) {
    const uint64_t key = key_of(text);
    for (Entry& entry : entries_) {
      uint64_t found = 0;
      if (entry.key.compare_exchange_strong(found, key))
        std::memcpy(entry.text.data(), text.data(), text.size());
      if (found == 0 || found == key) return entry.starts;
    }
    return other_starts_;
  }

  std::array<Entry, 32> entries_;
  Starts other_starts_;
};

}  // namespace furrow::ring
