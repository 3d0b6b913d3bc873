// The part of Recorder that gives each name a slot, and sends it down the ring once.
#include <cstring>

#include "inprocess/recorder/operation_traits.h"
#include "inprocess/recorder/recorder.h"

namespace furrow::recorder {

std::string_view Recorder::checked(const char* name) {
  if (state_ == State::kOff) return "";
  if (name == nullptr) {
    count(Notice::kNullName);
    return "(null)";
  }
  size_t bytes = strnlen(name, kMaxNameBytes + 1);
  if (bytes > kMaxNameBytes) {
    count(Notice::kLongName);
    bytes = kMaxNameBytes;
  }
  return {name, bytes};
}

// The result is valid until the next call.
std::string_view Recorder::with_tags(std::string_view text, Subject::Tags tags) {
  if (tags.empty()) return text;
  char* const begin = thread_->label.data();
  char* end = std::ranges::copy(text, begin).out;
  for (const Tag& tag : tags) {
    const std::string_view value(tag.value.data(), std::min(tag.value.size(), kMaxTagBytes));
    const auto room = static_cast<size_t>(begin + thread_->label.size() - end);
    const bool fits = tag.key.size() + value.size() + 2 <= room;
    if (!fits || value.size() != tag.value.size()) count(Notice::kLongTag);
    if (!fits || value.empty()) continue;
    for (const std::string_view part : {tag.key, value}) {
      *end++ = '\0';
      end = std::ranges::copy(part, end).out;
    }
  }
  return {begin, end};
}

void Recorder::put_definition(ring::Kind kind, uint32_t slot, Operation operation, size_t bytes) {
  thread_->ring.put(
      ring::record(ring::tag(kind, slot), ring::definition(stack_, operation, bytes)));
}

uint32_t Recorder::define_site(const NameCache::Key& key, const Subject& subject,
                               selection::Verdict verdict) {
  CodeModule& module = thread_->last_module;
  if (!module.extent.contains(subject.site_)) module.find(subject.site_);
  ring::Site site = module.identity;
  site.offset = reinterpret_cast<uintptr_t>(subject.site_) - module.bias;

  if (!make_room(1 + ring::words_for(sizeof site + module.path.view().size() + key.bytes.size()),
                 Use::kBegin)) {
    return NameCache::kMissing;
  }
  const uint32_t slot = thread_->names.add(key, verdict);
  const std::string_view text = with_tags(module.path.view(), subject.tags_);
  put_definition(ring::Kind::kSite, slot, key.operation, text.size());
  thread_->ring.put_bytes(&site, sizeof site);
  thread_->ring.put_bytes(text.data(), text.size());
  return slot;
}

uint32_t Recorder::slot_for(Operation operation, const Subject& subject, bool is_judged) {
  if (!is_attached()) return NameCache::kMissing;
  if (subject.site_ == nullptr) return find_or_define(operation, subject, subject.text_, is_judged);

  NameCache& names = thread_->names;
  if (const uint32_t generation = unload_generation.load(std::memory_order_relaxed);
      generation != thread_->unload_generation) [[unlikely]] {
    thread_->unload_generation = generation;
    names.clear();
    thread_->last_module.extent = {};
  }
  const bool is_plain = subject.tags_.empty();
  uint32_t slot = is_plain ? names.recall_site(operation, subject.site_) : NameCache::kMissing;
  if (slot != NameCache::kMissing) return slot;

  // No text is taken for a site: the top two bytes of an address are zero, and no text has two.
  const std::string_view address(reinterpret_cast<const char*>(&subject.site_),
                                 sizeof subject.site_);
  slot = find_or_define(operation, subject, address, is_judged);
  if (is_plain && slot != NameCache::kMissing) names.remember_site(operation, subject.site_, slot);
  return slot;
}

// Only the collector knows the name of a site, so such an event goes by its title.
selection::Verdict Recorder::judge(Operation operation, const Subject& subject) {
  const std::string_view title = traits_of(operation).title();
  return selection::judge(title.empty() ? subject.text_ : title);
}

uint32_t Recorder::find_or_define(Operation operation, const Subject& subject,
                                  std::string_view text, bool is_judged) {
  const NameCache::Key key(operation, stack_, with_tags(text, subject.tags_));
  if (const uint32_t slot = thread_->names.find(key); slot != NameCache::kMissing) return slot;

  const selection::Verdict verdict = is_judged && (listeners_ & gate::kSelection) != 0
                                         ? judge(operation, subject)
                                         : selection::Verdict::kWanted;
  if (verdict == selection::Verdict::kExcluded) return thread_->names.add(key, verdict);
  if (subject.site_ != nullptr) return define_site(key, subject, verdict);

  if (!make_room(1 + ring::words_for(key.bytes.size()), Use::kBegin)) return NameCache::kMissing;
  const uint32_t slot = thread_->names.add(key, verdict);
  put_definition(ring::Kind::kText, slot, operation, key.bytes.size());
  thread_->ring.put_bytes(key.bytes.data(), key.bytes.size());
  return slot;
}

}  // namespace furrow::recorder
