#include "inprocess/recorder/recorder.h"

#include <sys/prctl.h>

#include <cstdlib>
#include <cstring>

#include "inprocess/recorder/gate.h"
#include "inprocess/recorder/operation_traits.h"
#include "inprocess/recorder/session.h"

namespace furrow::recorder {

using ring::Kind;
using ring::record;
using ring::tag;

Recorder::Recorder(Domain domain, Stack stack)
    : listeners_(gate::listeners(domain)), domain_(domain), stack_(stack) {
  const bool reentered = thread_.get() == &busy_thread;
  if ((listeners_ & gate::kUndecided) != 0 && !reentered) {
    session::join();
    listeners_ = gate::listeners(domain);
  }
  if ((listeners_ & gate::kRecorder) == 0) return;
  if (follow_any_new_hold()) listeners_ = gate::listeners(domain);

  if (thread_->tid != 0) [[likely]] {
    state_ = State::kAttached;
    if (thread_->ring.header() == nullptr && thread_.try_again_for_ring()) announce_thread();
  } else if (reentered) {
    state_ = State::kReentered;
  } else {
    attach();
  }
}

Recorder::~Recorder() { thread_->guard_quick_path(listeners_); }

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
  if (thread_->rings_before == 0) mark_variables();
}

void Recorder::mark_variables() {
  const auto& names = session::settings().variables;
  for (const char* name = names.data(); *name != '\0'; name += std::strlen(name) + 1) {
    const char* value = std::getenv(name);
    FixedText<512> text;
    text << name << "=" << (value != nullptr ? value : "");
    mark_regardless(operation("variable"), Subject::text(text.view()));
  }
}

void Recorder::name_thread_from_system() {
  const KeepErrno keep;
  std::array<char, 17> name{};
  if (syscall(SYS_prctl, PR_GET_NAME, name.data()) == 0)
    name_thread(ring::NameSource::kSystem, name.data());
}

Ticks Recorder::now() const { return ring::read_clock(session::settings().clock); }

void Recorder::count(Notice notice) {
  if (state_ != State::kOff) thread_->count(notice);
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

bool Recorder::refuses(std::optional<Notice> refusal) {
  if (refusal) count(*refusal);
  return refusal.has_value();
}

// What is not wanted is counted here. What is wanted may still have no slot.
Recorder::Admission Recorder::admit(Operation operation, const Subject& subject, uint64_t span_id) {
  if (state_ == State::kOff ||
      refuses(refusal_for_now(listeners_, is_attached() ? thread_->tid : thread_id()))) {
    return {};
  }
  const uint32_t slot = slot_for(operation, subject, true);
  if ((listeners_ & gate::kSelection) == 0 || !is_attached()) return {slot, true};
  const selection::Verdict verdict =
      slot == NameCache::kMissing ? judge(operation, subject) : thread_->names.verdict_of(slot);
  if (verdict == selection::Verdict::kCapture) {
    if (traits_of(operation).shape == Shape::kRange) thread_->begin_capture(stack_);
    if (traits_of(operation).shape == Shape::kSpan) selection::begin_span_capture(domain_, span_id);
  }
  return {slot, !refuses(refusal_by(verdict))};
}

bool Recorder::write_event(Operation operation, uint32_t slot, const Lead& lead, const Args& args) {
  if (slot == NameCache::kMissing || !make_room(2 + kMaxLeadingWords + kMaxArgs, Use::kBegin)) {
    count_drop();
    return false;
  }
  ring::Producer& ring = thread_->ring;
  const Shape shape = traits_of(operation).shape;
  if (shape == Shape::kRange) thread_->hand_over_unrecorded(stack_);
  ring.put(record(tag(Kind::kEvent, slot), now()));
  for (size_t at = 0; at < leading_words(shape); ++at) ring.put(lead[at]);
  for (size_t at = 0; at < traits_of(operation).arg_count; ++at) ring.put(args[at]);
  ring.commit();
  return true;
}

uint32_t Recorder::begin(Operation operation, const Subject& subject, const Args& args) {
  if (is_attached()) thread_->note_begin(stack_);
  const auto [slot, is_wanted] = admit(operation, subject);
  const bool is_recorded = is_wanted && write_event(operation, slot, {}, args);
  if (!is_recorded && is_attached()) thread_->note_unrecorded(stack_);
  return slot;
}

void Recorder::begin_and_remember(Operation operation, const char* name, Style style,
                                  Subject::Tags tags, const Args& args) {
  const uint32_t slot = begin(operation, Subject::text(checked(name), tags), args);
  if (slot != NameCache::kMissing && name != nullptr) thread_->names.remember(name, slot, style);
}

// Whether the innermost range was recorded, and there is room for its end.
bool Recorder::prepare_end(size_t words) {
  if (!is_attached()) return false;
  thread_->note_end(stack_);
  if (thread_->end_unrecorded(stack_)) return false;
  if (make_room(words, Use::kEnd)) return true;
  thread_->lost_an_end = true;
  count_drop();
  return false;
}

void Recorder::end() {
  if (!prepare_end(1)) return;
  thread_->ring.put_and_commit(record(tag(Kind::kEnd, index_of(stack_)), now()));
}

void Recorder::end_at(Ticks time) {
  if (!prepare_end(2)) return;
  thread_->ring.put(tag(Kind::kEndAt, index_of(stack_)));
  thread_->ring.put_and_commit(time);
}

bool Recorder::start(Operation operation, const Subject& subject, uint64_t id, const Args& args) {
  const auto [slot, is_wanted] = admit(operation, subject, id);
  if (!is_wanted) return false;
  if (write_event(operation, slot, {id}, args)) return true;
  selection::end_span_capture(domain_, id);
  return false;
}

void Recorder::stop(uint64_t id) {
  if ((listeners_ & gate::kSelection) != 0) selection::end_span_capture(domain_, id);
  if (!is_attached() || !make_room(2, Use::kEnd)) {
    count_drop();
    return;
  }
  thread_->ring.put(record(tag(Kind::kStop, index_of(domain_)), now()));
  thread_->ring.put_and_commit(id);
}

std::atomic_ref<SpanIds::Status> SpanIds::status_of(uint64_t id) {
  // Apart from the rest, which each fork touches. Not std::atomic: too many for Clang to construct.
  FURROW_SPARSE static constinit std::array<std::array<Status, kRemembered>, kAnnotationDomains>
      statuses{};
  return std::atomic_ref(
      statuses[static_cast<size_t>(this - all_span_ids.data())][id % kRemembered]);
}

void Recorder::start(SpanIds& ids, uint64_t id, Operation operation, const Subject& subject,
                     const Args& args) {
  const bool is_recorded = start(operation, subject, id, args);
  ids.set_status(id, is_recorded ? SpanIds::Status::kRecorded : SpanIds::Status::kUnrecorded);
}

void Recorder::stop(SpanIds& ids, uint64_t id) {
  switch (ids.retire(id)) {
    case SpanIds::Status::kRecorded: stop(id); break;
    case SpanIds::Status::kUnknown: count(Notice::kUnknownStop); break;
    case SpanIds::Status::kUnrecorded: break;
  }
}

void Recorder::interval(Operation operation, const Subject& subject, Ticks start, Ticks end) {
  if (const auto [slot, is_wanted] = admit(operation, subject); is_wanted) {
    write_event(operation, slot, {start, end}, {});
  }
}

void Recorder::interval_regardless(Operation operation, const Subject& subject, Ticks start,
                                   Ticks end) {
  write_event(operation, slot_for(operation, subject, false), {start, end}, {});
}

bool Recorder::mark(Operation operation, const Subject& subject, const Args& args) {
  const auto [slot, is_wanted] = admit(operation, subject);
  if (is_wanted) write_event(operation, slot, {}, args);
  return is_wanted;
}

void Recorder::mark_regardless(Operation operation, const Subject& subject, const Args& args) {
  write_event(operation, slot_for(operation, subject, false), {}, args);
}

void Recorder::name_thread(ring::NameSource source, std::string_view name, uint32_t tid) {
  // Only the program's own names are worth the room that is kept for ends, or a word if lost.
  const bool from_user = source == ring::NameSource::kUser;
  if (!is_attached() ||
      !make_room(1 + ring::words_for(name.size()), from_user ? Use::kEnd : Use::kBegin)) {
    if (from_user) count_drop();
    return;
  }
  thread_->ring.put(record(tag(Kind::kThreadName, static_cast<size_t>(source)),
                           uint64_t{tid} << 16 | name.size()));
  thread_->ring.put_bytes(name.data(), name.size());
  thread_->ring.commit();
}

}  // namespace furrow::recorder
