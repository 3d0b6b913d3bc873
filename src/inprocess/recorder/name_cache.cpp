#include "inprocess/recorder/name_cache.h"

#include <utility>

#include "inprocess/recorder/operation_traits.h"

namespace furrow::recorder {

uint32_t NameCache::find(const Key& key) const {
  if (used_slots_ == 0) return kMissing;
  for (size_t at = key.hash;; ++at) {
    const uint32_t found = index_[at % index_.size()];
    if (found == 0) return kMissing;
    const Entry& entry = entries_[found - 1];
    if (entry.hash == static_cast<uint32_t>(key.hash) && entry.operation == key.operation &&
        entry.stack == key.stack &&
        key.bytes == std::string_view(&text_[entry.offset], entry.bytes)) {
      return found - 1;
    }
  }
}

uint32_t NameCache::add(const Key& key, selection::Verdict verdict) {
  const auto bytes = static_cast<uint16_t>(key.bytes.size());
  if (used_slots_ == entries_.size() || used_text_ + bytes >= text_.size()) clear();

  const uint32_t slot = used_slots_++;
  entries_[slot] = {
      static_cast<uint32_t>(key.hash), used_text_, bytes, key.operation, key.stack, verdict};
  std::memcpy(&text_[used_text_], key.bytes.data(), bytes);
  text_[used_text_ + bytes] = '\0';
  used_text_ += bytes + 1U;

  size_t at = key.hash;
  while (slot != 0 && index_[at % index_.size()] != 0) ++at;
  index_[at % index_.size()] = static_cast<uint16_t>(slot + 1);
  return slot;
}

void NameCache::clear() {
  if (used_slots_ == 0) return;
  used_slots_ = used_text_ = 0;
  index_ = {};
  if (std::exchange(has_literals_, false)) literals_ = {};
  if (std::exchange(has_sites_, false)) sites_ = {};
  for (Recent& recent : recent_) {
    if (recent.key != 0) recent.key = 0;  // leaves unused pages untouched
  }
}

uint32_t NameCache::tag_of(uint32_t slot) const {
  return static_cast<uint32_t>(ring::record(ring::tag(ring::Kind::kEvent, slot),
                                            static_cast<uint64_t>(entries_[slot].verdict)));
}

ring::Word NameCache::recall_by_content(Operation operation, const char* name, Style style) {
  if (name == nullptr) return 0;
  const uint32_t slot = find(
      {operation, stack_of(traits_of(operation).domain), {name, strnlen(name, kMaxNameBytes + 1)}});
  if (slot == kMissing) return 0;
  if (std::exchange(recent_[place_of(name, style)].rival_slot, slot) == slot) {
    remember(name, slot, style);
  }
  return tag_of(slot);
}

void NameCache::remember(const char* name, uint32_t slot, Style style) {
  const Entry& entry = entries_[slot];
  Recent& recent = recent_[place_of(name, style)];
  recent.style = style;
  recent.text_offset = entry.offset;
  recent.tag = tag_of(slot);

  const size_t bytes = strnlen(&text_[entry.offset], kShortBytes);
  const bool is_short =
      bytes < kShortBytes && entry.offset + kShortBytes <= text_.size() &&
      reinterpret_cast<uintptr_t>(name) % ring::kSmallestPage <= ring::kSmallestPage - kShortBytes;
  recent.key = is_short ? short_key(name) : long_key(name);
  if (is_short) {
    std::memcpy(recent.start.data(), &text_[entry.offset], kShortBytes);
    recent.significant = static_cast<uint32_t>((uint64_t{2} << bytes) - 1);
  }
}

void NameCache::remember_literal(uintptr_t key, ring::Word tag) {
  has_literals_ = true;
  literals_[furrow_literal_place(key)] = {key, tag};
}

}  // namespace furrow::recorder
