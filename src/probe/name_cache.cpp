#include "probe/name_cache.h"

#include <utility>

namespace furrow::probe {
namespace {

template <typename Integer>
uint64_t load(const char* bytes) {
  Integer value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// The last 1 to 8 bytes of a text, in loads that may overlap.
uint64_t load_tail(std::string_view text) {
  const char* end = text.data() + text.size();
  if (text.size() >= 8) return load<uint64_t>(end - 8);
  if (text.size() >= 4) return load<uint32_t>(text.data()) << 32 | load<uint32_t>(end - 4);
  uint64_t tail = 0;
  for (const char letter : text) tail = tail << 8 | static_cast<uint8_t>(letter);
  return tail;
}

}  // namespace

NameCache::Key::Key(Operation operation, std::string_view bytes)
    : operation(operation),
      bytes(bytes),
      hash(static_cast<uint64_t>(operation) << 32 | bytes.size()) {
  const auto mix = [this](uint64_t piece) {
    const auto product = static_cast<__uint128_t>(hash * 31 + piece) * kGoldenRatio;
    hash = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  };
  for (size_t at = 0; at + 8 < bytes.size(); at += 8) mix(load<uint64_t>(&bytes[at]));
  mix(load_tail(bytes));
  hash ^= hash >> 32;
}

uint32_t NameCache::find(const Key& key) const {
  for (size_t at = key.hash;; ++at) {
    const uint32_t found = index_[at % index_.size()];
    if (found == 0) return kMissing;
    const Entry& entry = entries_[found - 1];
    if (entry.hash == static_cast<uint32_t>(key.hash) && entry.operation == key.operation &&
        key.bytes == std::string_view(&text_[entry.offset], entry.bytes)) {
      return found - 1;
    }
  }
}

uint32_t NameCache::add(const Key& key) {
  const auto bytes = static_cast<uint16_t>(key.bytes.size());
  if (used_slots_ == entries_.size() || used_text_ + bytes >= text_.size()) clear();

  const uint32_t slot = used_slots_++;
  entries_[slot] = {static_cast<uint32_t>(key.hash), used_text_, bytes, key.operation};
  std::memcpy(&text_[used_text_], key.bytes.data(), bytes);
  text_[used_text_ + bytes] = '\0';
  used_text_ += bytes + 1U;

  size_t at = key.hash;
  while (index_[at % index_.size()] != 0) ++at;
  index_[at % index_.size()] = static_cast<uint16_t>(slot + 1);
  return slot;
}

void NameCache::clear() {
  if (used_slots_ == 0) return;
  used_slots_ = used_text_ = 0;
  index_ = {};
  for (Recent& recent : recent_) {
    if (recent.key != 0) recent.key = recent.short_key = 0;  // leaves unused pages untouched
  }
}

ring::Word NameCache::recall_by_content(Operation operation, const char* name) {
  if (name == nullptr || used_slots_ == 0) return 0;  // the stand-in threads' caches stay untouched
  const uint32_t slot = find({operation, {name, strnlen(name, kMaxNameBytes + 1)}});
  if (slot == kMissing) return 0;
  if (std::exchange(recent_[place_of(name)].rival_slot, slot) == slot) remember(name, slot);
  return ring::tag(ring::Kind::kEvent, slot);
}

void NameCache::remember(const char* name, uint32_t slot) {
  constexpr uintptr_t kSmallestPage = 4096;
  const Entry& entry = entries_[slot];
  Recent& recent = recent_[place_of(name)];
  recent.key = key_of(name);
  recent.text_offset = entry.offset;
  recent.tag = static_cast<uint32_t>(ring::tag(ring::Kind::kEvent, slot));

  const bool is_short =
      entry.bytes < kShortBytes && entry.offset + kShortBytes <= text_.size() &&
      reinterpret_cast<uintptr_t>(name) % kSmallestPage <= kSmallestPage - kShortBytes;
  recent.short_key = is_short ? recent.key : 0;
  if (is_short) {
    std::memcpy(recent.start.data(), &text_[entry.offset], kShortBytes);
    recent.significant = static_cast<uint32_t>((uint64_t{2} << entry.bytes) - 1);
  }
}

}  // namespace furrow::probe
