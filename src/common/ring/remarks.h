// Notices with a detail, which any process enters in shared memory with no lock. Each is kept once.
// Its key is a hash of its words, by which a reader also knows one that is half written or damaged.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "common/model/notices.h"

namespace furrow::ring {

struct Remark {
  using Count = std::atomic<uint64_t>;
  static constexpr size_t kTextBytes = 507;

  // FNV-1a, and never 0.
  static uint64_t key_of(Notice notice, std::string_view detail) {
    uint64_t hash = 0xcbf29ce484222325 + (index_of(notice) << 8);
    for (const char letter : detail) hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
    return hash | 1;
  }

  // Nothing unless the remark is whole.
  [[nodiscard]] std::optional<std::string_view> detail() const {
    if (key == 0 || index_of(notice) >= kNotices.size()) return std::nullopt;
    const std::string_view found(text.data(), strnlen(text.data(), kTextBytes));
    return key == key_of(notice, found) ? std::optional(found) : std::nullopt;
  }

  // Only a stray write reaches the last byte.
  [[nodiscard]] bool is_intact() const { return text.back() == '\0'; }

  std::atomic<uint64_t> key;  // 0: free
  Count count;
  Notice notice;
  std::array<char, kTextBytes> text;
};

using Remarks = std::array<Remark, 32>;

// Raises the remark's count, or `overflow` if there is no room, and returns which.
inline Remark::Count& enter(Remarks& remarks, Notice notice, std::string_view detail,
                            Remark::Count& overflow) {
  detail = {detail.data(), std::min({detail.size(), detail.find('\0'), Remark::kTextBytes - 1})};
  const uint64_t key = Remark::key_of(notice, detail);
  for (Remark& remark : remarks) {
    uint64_t found = remark.key;
    if (found == 0 && remark.key.compare_exchange_strong(found, key)) {
      remark.notice = notice;
      *std::ranges::copy(detail, remark.text.begin()).out = '\0';
    }
    if (found != 0 && found != key) continue;
    ++remark.count;
    return remark.count;
  }
  ++overflow;
  return overflow;
}

}  // namespace furrow::ring
