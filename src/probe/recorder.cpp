#include "probe/recorder.h"

#include <sys/prctl.h>

#include <cstring>

#include "probe/gate.h"
#include "probe/pause.h"
#include "probe/session.h"

namespace furrow::probe {
namespace {

using ring::Kind;
using ring::record;
using ring::tag;

constexpr uint32_t kNotWritten = NameCache::kMissing;

constexpr auto kArgCounts = [] {
  std::array<uint8_t, kOperationCount> counts{};
  for (size_t row = 0; row < kOperationCount; ++row) {
    counts[row] = static_cast<uint8_t>(rows::kAll[row].arg_count());
  }
  return counts;
}();

ring::Word definition(Kind kind, uint32_t slot, Operation operation, size_t bytes) {
  return record(tag(kind, slot), static_cast<uint64_t>(operation) << 16 | bytes);
}

}  // namespace

Recorder::Recorder(Domain domain) : domain_(domain) {
  const bool reentered = thread_.get() == &busy_thread;
  if ((gate::listeners(domain) & gate::kUndecided) != 0 && !reentered) session::join();
  if ((gate::listeners(domain) & gate::kRecorder) == 0) return;

  if (thread_->tid != 0) [[likely]] {
    state_ = State::kAttached;
  } else if (reentered) {
    state_ = State::kReentered;
  } else {
    attach();
  }
}

Recorder::~Recorder() {
  // The quick path knows nothing of unrecorded ranges.
  if (thread_->unrecorded_total != 0 || thread_->lost_an_end) thread_->ring.forget_room();
}

void Recorder::attach() {
  state_ = thread_.attach() ? State::kAttached : State::kNoMemory;
  if (is_attached()) announce_thread();
}

void Recorder::announce_thread() {
  if (!make_room(1, Use::kEnd)) {
    thread_->lost_an_end = true;  // or its events would pass for those of the ring's last thread
    return;
  }
  thread_->ring.put_and_commit(record(tag(Kind::kThread), thread_->tid));
  name_thread_from_system();
}

void Recorder::name_thread_from_system() {
  const ring::KeepErrno keep;
  std::array<char, 17> name{};
  if (prctl(PR_GET_NAME, name.data()) == 0) name_thread(ring::NameSource::kSystem, name.data());
}

Ticks Recorder::now() const { return ring::read_clock(session::settings().clock); }

void Recorder::count(Notice notice) {
  if (state_ == State::kOff) return;
  ring::Header* header = thread_->ring.header();
  if (header == nullptr) {
    session::count(notice);
    return;
  }
  std::atomic<uint64_t>& counter = header->counts[index_of(notice)];
  counter.store(counter.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

void Recorder::count_drop() {
  if (state_ == State::kReentered) {
    count(Notice::kReentered);
  } else if (thread_->ring.header() == nullptr) {
    count(Notice::kNoRing);
  } else if (session::settings().on_full == ring::OnFull::kDrop) {
    count(Notice::kRingFull);
  } else {
    count(Notice::kCollectorStalled);
  }
}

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

bool Recorder::make_room(size_t words, Use use) {
  ring::Producer& ring = thread_->ring;
  if (thread_->lost_an_end) return false;
  if (ring.has_room(words)) return true;
  if (ring.header() == nullptr) return false;
  if (ring.find_room(words, use)) return true;
  if (use == Use::kBegin && session::settings().on_full == ring::OnFull::kDrop) return false;
  return wait_for_room(words, use);
}

bool Recorder::wait_for_room(size_t words, Use use) {
  ring::Producer& ring = thread_->ring;
  const Ticks began = now();
  if (!ring.wait_for_room(words + 2, use, session::collector_lives)) return false;
  ring.put(record(tag(Kind::kWaited), now()));
  ring.put_and_commit(began);
  return true;
}

// Whether a new event is wanted now.
bool Recorder::admit() {
  if (state_ == State::kOff) return false;
  if ((gate::listeners(domain_) & gate::kPauses) == 0) return true;
  if (!is_paused(is_attached() ? thread_->tid : thread_id())) return true;
  count(Notice::kPaused);
  return false;
}

uint32_t Recorder::define_text(const NameCache::Key& key) {
  if (!make_room(1 + ring::words_for(key.bytes.size()), Use::kBegin)) return kNotWritten;
  const uint32_t slot = thread_->names.add(key);
  thread_->ring.put(definition(Kind::kText, slot, key.operation, key.bytes.size()));
  thread_->ring.put_bytes(key.bytes.data(), key.bytes.size());
  return slot;
}

uint32_t Recorder::define_site(const NameCache::Key& key, const void* address) {
  Module& module = thread_->last_module;
  if (!module.holds(address)) module.find(address);
  const std::string_view path = module.path.view();
  ring::Site site = module.identity;
  site.offset = reinterpret_cast<uintptr_t>(address) - module.bias;

  if (!make_room(1 + ring::words_for(sizeof site + path.size()), Use::kBegin)) return kNotWritten;
  const uint32_t slot = thread_->names.add(key);
  thread_->ring.put(definition(Kind::kSite, slot, key.operation, path.size()));
  thread_->ring.put_bytes(&site, sizeof site);
  thread_->ring.put_bytes(path.data(), path.size());
  return slot;
}

uint32_t Recorder::slot_for(Operation operation, Subject subject) {
  if (subject.site_ == nullptr) {
    const NameCache::Key key(operation, subject.text_);
    const uint32_t slot = thread_->names.find(key);
    return slot != NameCache::kMissing ? slot : define_text(key);
  }

  if (const uint32_t generation = unload_generation.load(std::memory_order_relaxed);
      generation != thread_->unload_generation) [[unlikely]] {
    thread_->unload_generation = generation;
    thread_->names.clear();
    thread_->last_module.end = thread_->last_module.begin;
  }
  // No text is taken for a site: the top byte of an address is zero, which no text holds.
  const NameCache::Key key(operation,
                           {reinterpret_cast<const char*>(&subject.site_), sizeof subject.site_});
  const uint32_t slot = thread_->names.find(key);
  return slot != NameCache::kMissing ? slot : define_site(key, subject.site_);
}

// Returns the event's slot, or kNotWritten.
uint32_t Recorder::write_event(Operation operation, Subject subject, uint64_t span_id,
                               const Args& args) {
  const uint32_t slot = is_attached() ? slot_for(operation, subject) : kNotWritten;
  if (slot == kNotWritten || !make_room(3 + kMaxArgs, Use::kBegin)) {
    count_drop();
    return kNotWritten;
  }

  ring::Producer& ring = thread_->ring;
  const Shape shape = spec_of(operation).shape;
  // The collector takes over the count, which saves keeping a stack of them here.
  if (uint64_t& unrecorded = thread_->unrecorded[index_of(domain_)];
      unrecorded != 0 && shape == Shape::kRange) {
    ring.put(record(tag(Kind::kUnrecorded, index_of(domain_)), unrecorded));
    thread_->unrecorded_total -= unrecorded;
    unrecorded = 0;
  }
  ring.put(record(tag(Kind::kEvent, slot), now()));
  if (shape == Shape::kSpan) ring.put(span_id);
  for (size_t at = 0; at < kArgCounts[static_cast<size_t>(operation)]; ++at) ring.put(args[at]);
  ring.commit();
  return slot;
}

uint32_t Recorder::write_begin(Operation operation, Subject subject, const Args& args) {
  const uint32_t slot = admit() ? write_event(operation, subject, 0, args) : kNotWritten;
  if (slot == kNotWritten && is_attached()) {
    ++thread_->unrecorded[index_of(domain_)];
    ++thread_->unrecorded_total;
  }
  return slot;
}

void Recorder::begin(Operation operation, Subject subject, const Args& args) {
  write_begin(operation, subject, args);
}

void Recorder::begin_and_remember(Operation operation, const char* name) {
  const std::string_view text = checked(name);
  const uint32_t slot = write_begin(operation, Subject::text(text), {});
  if (slot != kNotWritten && name != nullptr) thread_->names.remember(name, slot);
}

// Whether the innermost range was recorded, and there is room for its end.
bool Recorder::prepare_end(size_t words) {
  if (!is_attached()) return false;
  if (uint64_t& unrecorded = thread_->unrecorded[index_of(domain_)]; unrecorded != 0) {
    --unrecorded;
    --thread_->unrecorded_total;
    return false;
  }
  if (make_room(words, Use::kEnd)) return true;
  thread_->lost_an_end = true;
  count_drop();
  return false;
}

void Recorder::end() {
  if (!prepare_end(1)) return;
  thread_->ring.put_and_commit(record(tag(Kind::kEnd, index_of(domain_)), now()));
}

void Recorder::end_at(Ticks time) {
  if (!prepare_end(2)) return;
  thread_->ring.put(tag(Kind::kEndAt, index_of(domain_)));
  thread_->ring.put_and_commit(time);
}

bool Recorder::start(Operation operation, Subject subject, uint64_t id, const Args& args) {
  return admit() && write_event(operation, subject, id, args) != kNotWritten;
}

void Recorder::stop(uint64_t id) {
  if (!is_attached() || !make_room(2, Use::kEnd)) {
    count_drop();
    return;
  }
  thread_->ring.put(record(tag(Kind::kStop, index_of(domain_)), now()));
  thread_->ring.put_and_commit(id);
}

void Recorder::mark(Operation operation, Subject subject, const Args& args) {
  if (admit()) write_event(operation, subject, 0, args);
}

void Recorder::mark_even_if_paused(Operation operation, Subject subject, const Args& args) {
  write_event(operation, subject, 0, args);
}

void Recorder::name_thread(ring::NameSource source, std::string_view name) {
  // Only the program's own names are worth the room that is kept for ends, or a word if lost.
  const bool from_user = source == ring::NameSource::kUser;
  if (!is_attached() ||
      !make_room(1 + ring::words_for(name.size()), from_user ? Use::kEnd : Use::kBegin)) {
    if (from_user) count_drop();
    return;
  }
  thread_->ring.put(record(tag(Kind::kThreadName, static_cast<size_t>(source)), name.size()));
  thread_->ring.put_bytes(name.data(), name.size());
  thread_->ring.commit();
}

}  // namespace furrow::probe
