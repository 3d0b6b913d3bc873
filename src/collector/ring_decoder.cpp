#include "collector/ring_decoder.h"

#include <climits>

namespace furrow::collector {
namespace {

using ring::Kind;
using ring::subject_of;
using ring::value_of;
using ring::Word;

constexpr Operation kRingWait = operation("ring_wait");

std::string full_name(Operation operation, std::string_view joint, std::string subject) {
  const std::string_view title = spec_of(operation).title;
  if (title.empty()) return subject;
  return subject.empty() ? std::string(title) : std::string(title).append(joint).append(subject);
}

}  // namespace

RingDecoder::RingDecoder(ring::Consumer ring, ring::ClockKind clock, Ticks since,
                         const trace::Origin& process, Teams& teams, Destination& destination)
    : ring_(ring),
      clock_(clock),
      anchor_(since),
      process_(process),
      teams_(teams),
      destination_(destination),
      ring_wait_(kRingWait, full_name(kRingWait, "", "")) {}

void RingDecoder::drain() {
  constexpr Ticks kSkew = 1 << 20;  // the counter is read with no fence, and on another CPU
  bool sound = ring_.refresh();
  const Ticks now = ring::read_clock(clock_);
  latest_ = now + kSkew;
  do {
    if (sound) sound = decode_batch();
    if (!sound)
      ring_.skip(ring_.available());  // the head is the one place where a record surely starts
    ring_.release();
  } while (ring_.available() != 0);
  anchor_ = now;

  if (!sound && !std::exchange(damaged_, true)) destination_.stream.notice(Notice::kRingDamaged, 1);
}

// Part of the ring at a time, so that a waiting thread gets room early.
bool RingDecoder::decode_batch() {
  const uint64_t stop_at = ring_.available() - std::min(ring_.available(), ring_.capacity() / 4);
  while (ring_.available() > stop_at) {
    if (thread_) decode_burst(ring_.available() - stop_at);
    if (ring_.available() > stop_at && !decode_record()) return false;
  }
  return true;
}

// The collector's hot loop. It stops at the first record that is not plain, or not sound.
void RingDecoder::decode_burst(uint64_t most_words) {
  constexpr size_t kPrefetchWords = 64;  // the words are still in the producer's cache
  using Burst = trace::ThreadWriter::Burst;
  Burst::Stack stack;  // NOLINT(*-member-init)
  Burst burst(thread_->writer(), stack);
  const std::span<const Word> words = ring_.peek(std::min(most_words, burst.room()));
  const std::span<const Slot> slots = slots_;
  const Ticks anchor = anchor_;
  const Ticks latest = latest_;

  const Word* next = words.data();
  for (; next != words.data() + words.size(); ++next) {
    __builtin_prefetch(next + kPrefetchWords);
    const Word word = *next;
    const Ticks time = ring::time_of(word, anchor);
    const uint32_t subject = subject_of(word);
    if (time > latest) break;
    if (ring::kind_of(word) == Kind::kEvent) {
      if (subject >= slots.size() || !burst.begin(slots[subject].name, time)) break;
    } else if (ring::kind_of(word) != Kind::kEnd ||
               !burst.end(static_cast<Domain>(subject), time)) {
      break;
    }
  }
  ring_.skip(static_cast<uint64_t>(next - words.data()));
  for (const Burst::Begun& open : burst.finish()) thread_->note_begin(open.name->domain());
}

bool RingDecoder::decode_event(Word word, Ticks time) {
  if (!thread_ || subject_of(word) >= slots_.size() || !slots_[subject_of(word)].defined)
    return false;
  ThreadRecord::Name& name = slots_[subject_of(word)].name;
  const bool is_span = name.shape() == Shape::kSpan;
  if (ring_.available() < name.arg_count() + (is_span ? 1 : 0)) return false;

  const uint64_t span_id = is_span ? ring_.take() : 0;
  ThreadRecord::Args args{};
  for (size_t at = 0; at < name.arg_count(); ++at) args[at] = ring_.take();
  switch (name.shape()) {
    case Shape::kRange: thread_->begin(name, time, args); break;
    case Shape::kSpan: thread_->writer().start(name, time, span_id, args); break;
    case Shape::kMark: thread_->writer().mark(name, time, args); break;
  }
  return true;
}

bool RingDecoder::decode_record() {
  const Word word = ring_.take();
  const Ticks time = ring::time_of(word, anchor_);
  const Kind kind = ring::kind_of(word);
  if (kind == Kind::kThread) {
    if (thread_) thread_->flush();
    trace::Origin origin = process_;
    origin.thread = ++destination_.threads_seen;
    origin.tid = static_cast<uint32_t>(value_of(word));
    thread_.emplace(destination_.stream, origin, teams_);
    return true;
  }
  if (!thread_) return false;

  const auto domain = static_cast<Domain>(subject_of(word));
  const bool has_domain = subject_of(word) < kDomains.size();
  const bool has_word = ring_.available() != 0;
  switch (kind) {
    case Kind::kEvent: return time <= latest_ && decode_event(word, time);
    case Kind::kEnd:
      if (!has_domain || time > latest_) return false;
      thread_->end(domain, time);
      return true;
    case Kind::kText:
    case Kind::kSite: return decode_definition(word);
    case Kind::kEndAt:
      if (!has_domain || !has_word) return false;
      thread_->end(domain, std::min(ring_.take(), latest_));
      return true;
    case Kind::kStop:
      if (!has_domain || !has_word || time > latest_) return false;
      thread_->writer().stop(domain, time, ring_.take());
      return true;
    case Kind::kUnrecorded:
      if (has_domain) thread_->skip_ends(domain, value_of(word));
      return has_domain;
    case Kind::kWaited:
      if (!has_word || time > latest_) return false;
      thread_->begin(ring_wait_, std::min(ring_.take(), time), {});
      thread_->end(ring_wait_.domain(), time);
      return true;
    case Kind::kThreadName: {
      std::string name;
      if (!take_text(value_of(word), name)) return false;
      thread_->set_name(static_cast<ring::NameSource>(subject_of(word)), std::move(name));
      return true;
    }
    default: return false;
  }
}

bool RingDecoder::take_text(uint64_t bytes, std::string& text) {
  if (bytes > std::max<size_t>(kMaxNameBytes, PATH_MAX) ||
      ring_.available() < ring::words_for(bytes)) {
    return false;
  }
  text.resize(bytes);
  ring_.take_bytes(text.data(), bytes);
  return true;
}

bool RingDecoder::decode_definition(Word word) {
  const bool is_site = ring::kind_of(word) == Kind::kSite;
  ring::Site site{};
  if (is_site) {
    if (ring_.available() < ring::words_for(sizeof site)) return false;
    ring_.take_bytes(&site, sizeof site);
  }
  std::string text;
  const uint64_t row = value_of(word) >> 16;
  if (row >= kOperationCount || !take_text(value_of(word) & 0xffff, text)) return false;

  const auto operation = static_cast<Operation>(row);
  std::string name = is_site ? full_name(operation, " @ ", destination_.symbolizer.name(text, site))
                             : full_name(operation, ": ", std::move(text));
  if (subject_of(word) >= slots_.size()) slots_.resize(subject_of(word) + 1);
  slots_[subject_of(word)] = {{operation, std::move(name)}, true};
  return true;
}

}  // namespace furrow::collector
