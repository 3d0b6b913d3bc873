#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "common/ring/layout.h"

namespace furrow::ring {

// The reading end of a ring. Whatever the ring holds, it reads nothing outside it.
class Consumer {
 public:
  Consumer(Header& header, uint64_t capacity_words)
      : header_(&header),
        words_(reinterpret_cast<const Word*>(&header) + words_for(kHeaderBytes)),
        mask_(capacity_words - 1) {}

  // Of words that were copied out of a ring.
  explicit Consumer(std::span<const Word> copy)
      : header_(nullptr), words_(copy.data()), mask_(~uint64_t{0} >> 1), head_(copy.size()) {}

  // Makes the records committed so far readable. Returns false if the head is impossible.
  [[nodiscard]] bool refresh() {
    const uint64_t head = header_->head.load(std::memory_order_acquire);
    const uint64_t final_words = header_->final_words.load(std::memory_order_relaxed);
    if (std::has_single_bit(final_words) && final_words >= kSmallestRingWords)
      mask_ = std::min(mask_, final_words - 1);
    if (head - tail_ > mask_ + 1) return false;
    head_ = head;
    return true;
  }

  [[nodiscard]] uint64_t available() const { return head_ - tail_; }
  [[nodiscard]] uint64_t capacity() const { return mask_ + 1; }

  // The caller checks `available` first.
  Word take() { return words_[tail_++ & mask_]; }

  void take_bytes(void* bytes, size_t count) {
    for (size_t done = 0; done < count; done += sizeof(Word)) {
      const Word word = take();
      std::memcpy(static_cast<char*>(bytes) + done, &word, std::min(sizeof word, count - done));
    }
  }

  // Up to `most` of the available words, as far as they lie in one piece.
  [[nodiscard]] std::span<const Word> peek(uint64_t most) const {
    const uint64_t at = tail_ & mask_;
    return {words_ + at, std::min({most, available(), capacity() - at})};
  }

  [[nodiscard]] std::array<std::span<const Word>, 2> peek_all() const {
    const std::span<const Word> first = peek(available());
    return {first, {words_, available() - first.size()}};
  }

  void skip(uint64_t count) { tail_ += count; }

  [[nodiscard]] uint64_t tail() const { return tail_; }
  // Nothing is available until the next `refresh`.
  void seek(uint64_t tail) { head_ = tail_ = tail; }

  // Hands the words taken so far back to the producer.
  void release() {
    if (header_ == nullptr || header_->tail.load(std::memory_order_relaxed) == tail_) return;
    header_->tail.store(tail_, std::memory_order_release);
    header_->producer_bell.ring();
  }

 private:
  Header* header_;
  const Word* words_;
  uint64_t mask_;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
};

}  // namespace furrow::ring
