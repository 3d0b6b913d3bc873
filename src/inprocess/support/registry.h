#pragma once

#include <array>
#include <atomic>
#include <cstdlib>
#include <new>
#include <string_view>

#include "common/support/keep_errno.h"
#include "inprocess/support/hash.h"

namespace furrow {

// What stands behind the handles that a program makes: one entry for each number and text, for the
// life of the process. A trie by hash, so that it grows with no lock for a fork to inherit.
template <typename Value>
class Registry {
 public:
  class Entry {
   public:
    Value value{};

    [[nodiscard]] const char* text() const { return reinterpret_cast<const char*>(this + 1); }

   private:
    friend Registry;
    std::array<std::atomic<Entry*>, 4> children_{};
    uint64_t number_ = 0;
    size_t bytes_ = 0;
  };

  Entry* find(uint64_t number, std::string_view text) {
    Place place{&root_, hash_of(number, text)};
    return descend(place, number, text);
  }

  // `prepare` gets a new entry before any other thread can. Null if there is no memory.
  template <typename Prepare>
  Entry* find_or_add(uint64_t number, std::string_view text, Prepare prepare) {
    Place place{&root_, hash_of(number, text)};
    if (Entry* known = descend(place, number, text)) return known;

    const KeepErrno keep;
    void* memory = std::calloc(1, sizeof(Entry) + text.size() + 1);
    if (memory == nullptr) return nullptr;
    auto* fresh = new (memory) Entry;
    fresh->number_ = number;
    fresh->bytes_ = text.size();
    std::memcpy(static_cast<char*>(memory) + sizeof(Entry), text.data(), text.size());
    prepare(*fresh);
    for (Entry* none = nullptr; !place.link->compare_exchange_strong(none, fresh); none = nullptr) {
      if (Entry* rival = descend(place, number, text)) {
        std::free(memory);
        return rival;
      }
    }
    return fresh;
  }

  Entry* find_or_add(uint64_t number, std::string_view text) {
    return find_or_add(number, text, [](Entry& /*entry*/) {});
  }

 private:
  struct Place {
    std::atomic<Entry*>* link;
    uint64_t rest_of_hash;
  };

  // Ends at the entry, or at the empty link where it belongs.
  static Entry* descend(Place& place, uint64_t number, std::string_view text) {
    while (Entry* entry = place.link->load(std::memory_order_acquire)) {
      if (entry->number_ == number && text == std::string_view(entry->text(), entry->bytes_)) {
        return entry;
      }
      place = {&entry->children_[place.rest_of_hash % 4], place.rest_of_hash / 4};
    }
    return nullptr;
  }

  std::atomic<Entry*> root_{nullptr};
};

}  // namespace furrow
