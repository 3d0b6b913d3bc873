#include "common/ring/producer.h"

#include <algorithm>
#include <cstring>

namespace furrow::ring {

Producer::Producer(Header& header, uint64_t capacity_words, Bell& collector_bell, Reserve reserve)
    : mask_((reserve != nullptr ? kSmallestRingWords : capacity_words) - 1),
      words_(reinterpret_cast<Word*>(&header) + words_for(kHeaderBytes)),
      header_(&header),
      collector_bell_(&collector_bell),
      reserve_(reserve),
      most_words_(capacity_words) {}

// Returns whether the ring may grow further. If so, the words fit in its first three quarters.
bool Producer::grow_for(size_t words) {
  for (uint64_t capacity = mask_ + 1; capacity < most_words_; capacity *= 2) {
    if (head_ + words <= capacity / 4 * 3) return true;
    if (!reserve_({words_ + capacity, capacity})) {
      most_words_ = capacity;
      header_->final_words.store(capacity, std::memory_order_relaxed);  // published with the head
      break;
    }
    mask_ = 2 * capacity - 1;
  }
  return false;
}

bool Producer::find_room(size_t words, Use use) {
  const bool is_growing = grow_for(words);
  const uint64_t capacity = mask_ + 1;
  const uint64_t quarter = capacity / 4;
  const uint64_t used = std::min(head_ - header_->tail.load(std::memory_order_acquire), capacity);
  if (used >= most_words_ / 4) collector_bell_->ring();
  if (is_growing) {
    limit_ = 3 * quarter;
    return true;
  }

  const uint64_t free = capacity - used;
  const uint64_t free_for_begins = free > quarter ? free - quarter : 0;
  // Come back here before the ring is full, to wake the collector in time.
  limit_ = head_ + std::min(free_for_begins, quarter);
  return words <= (use == Use::kEnd ? free : free_for_begins);
}

bool Producer::wait_for_room(size_t words, Use use, bool (*collector_lives)(), long patience_ms) {
  constexpr long kNapMs = 20;
  uint64_t tail = header_->tail.load(std::memory_order_relaxed);
  if (stalled_ && tail == stalled_tail_) return false;
  stalled_ = false;

  // Naps are counted, not timed: a job that is suspended as a whole has not stalled. A nap that a
  // signal cuts short counts for a little, so that a fast timer cannot keep the thread here.
  long idle_ms = 0;
  long idle_at_last_check_ms = 0;
  while (!find_room(words, use)) {
    commit();  // mends a scribbled head
    idle_ms += header_->producer_bell.sleep(kNapMs) ? 1 : kNapMs;
    if (const uint64_t now = header_->tail.load(std::memory_order_relaxed); now != tail) {
      tail = now;
      idle_ms = idle_at_last_check_ms = 0;
    } else if (idle_ms >= idle_at_last_check_ms + kNapMs) {
      idle_at_last_check_ms = idle_ms;
      if (idle_ms < patience_ms && collector_lives()) continue;
      stalled_ = true;
      stalled_tail_ = tail;
      return false;
    }
  }
  return true;
}

void Producer::put_bytes(const void* bytes, size_t count) {
  for (size_t done = 0; done < count; done += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, static_cast<const char*>(bytes) + done, std::min(sizeof word, count - done));
    put(word);
  }
}

}  // namespace furrow::ring
