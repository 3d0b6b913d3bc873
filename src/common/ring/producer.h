#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "common/ring/layout.h"

namespace furrow::ring {

// The writing end of a ring. It keeps its own position and size, so nothing in shared memory can
// make it write outside the ring. All zeros is a valid state, with no ring and no room.
class Producer {
 public:
  // The last quarter of a ring is kept for ends, so that a range that began can end without
  // waiting.
  enum class Use : uint8_t { kBegin, kEnd };

  // Puts memory behind the second half of a ring that doubles. Returns false if it cannot.
  using Reserve = bool (*)(std::span<Word> half);

  Producer() = default;
  // With `reserve`, the ring starts at kSmallestRingWords and grows to `capacity_words`.
  Producer(Header& header, uint64_t capacity_words, Bell& collector_bell,
           Reserve reserve = nullptr);

  [[nodiscard]] Header* header() const { return header_; }

  // Looks at nothing shared, and so may say no where `find_room` says yes.
  [[nodiscard]] bool has_room(size_t words) const { return head_ + words <= limit_; }

  // Looks at the collector's progress, and wakes it when there is enough to read.
  bool find_room(size_t words, Use use);

  // Sleeps until there is room. Gives up when `collector_lives` says no, or when the collector has
  // read nothing for `patience_ms`; after that it gives up at once until the collector reads again.
  bool wait_for_room(size_t words, Use use, bool (*collector_lives)(), long patience_ms = 10'000);

  // Makes `has_room` say no until the next `find_room`.
  void forget_room() { limit_ = 0; }

  void put(Word word) { words_[head_++ & mask_] = word; }
  void put_bytes(const void* bytes, size_t count);

  // From here on the records are safe, whatever happens to the process.
  void commit() { header_->head.store(head_, std::memory_order_release); }

  void put_and_commit(Word word) {
    const uint64_t at = head_;
    head_ = at + 1;
    words_[at & mask_] = word;
    header_->head.store(at + 1, std::memory_order_release);
  }

  void put_and_commit(Word first, Word second, std::span<const Word> rest) {
    // Copies, or each store would make the compiler load them again.
    Word* const words = words_;
    const uint64_t mask = mask_;
    uint64_t at = head_;
    words[at++ & mask] = first;
    words[at++ & mask] = second;
    for (const Word word : rest) words[at++ & mask] = word;
    head_ = at;
    header_->head.store(at, std::memory_order_release);
  }

  // Lets `fill` write a record in place. Says no if there is no room for it in one piece.
  template <typename Fill>
  [[gnu::always_inline]] bool fill_and_commit(size_t count, Fill fill) {
    const uint64_t end = head_ + count;
    const uint64_t at = head_ & mask_;
    if (end > limit_ || at + count > mask_) [[unlikely]] {
      return false;
    }
    head_ = end;
    fill(words_ + at);
    header_->head.store(end, std::memory_order_release);
    return true;
  }

 private:
  bool grow_for(size_t words);

  // These five are a furrow_lane.
  uint64_t head_ = 0;
  uint64_t limit_ = 0;
  uint64_t mask_ = 0;
  Word* words_ = nullptr;
  Header* header_ = nullptr;
  Bell* collector_bell_ = nullptr;
  Reserve reserve_ = nullptr;
  uint64_t most_words_ = 0;
  uint64_t stalled_tail_ = 0;
  bool stalled_ = false;
};

}  // namespace furrow::ring
