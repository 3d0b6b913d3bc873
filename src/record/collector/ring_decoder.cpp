#include "record/collector/ring_decoder.h"

#include <fmt/core.h>

#include "trace/format/limits.h"

namespace furrow::collector {
namespace {

using ring::Kind;
using ring::subject_of;
using ring::value_of;
using ring::Word;

constexpr Operation kRingWait = operation("ring_wait");
constexpr size_t kDeepestForBursts =
    trace::kMostOpenRanges - std::tuple_size_v<trace::ThreadWriter::Burst::Begins>;

// The subject may have tags.
std::string titled(Operation operation, std::string subject) {
  const std::string_view title = spec_of(operation).title;
  if (title.empty()) return subject;
  return std::string(title).append(subject[0] == '\0' ? "" : ": ").append(subject);
}

// From the text that defines the slot of a CallSpec.
std::optional<ThreadRecord::Name> described_name(std::string_view text, Domain domain, Shape shape,
                                                 trace::Builder& builder) try {
  constexpr size_t kMostOperations = 1 << 14;  // far more than all APIs have
  if (builder.operation_count() >= kMostOperations) return std::nullopt;
  const std::string_view op = trace::take_part(text);
  std::string name(op);
  std::string args = ring::has_correlation(domain) ? fmt::format(",c {}", kCorrelationArg) : "";
  Role role = Role::kCall;
  Detail detail = Detail::kNone;
  while (!text.empty()) {
    const std::string_view key = trace::take_part(text);
    const std::string_view value = trace::take_part(text);
    if (key == kArgsTag) args += fmt::format(",{}", value);
    if (key == kResultTag) args += fmt::format(",{} {}", value, kResultArg);
    if (key == kTextTag) name += fmt::format(": {}", value);
    if (key == kRoleTag && value.size() == 2) {
      role = static_cast<Role>(value[0] - 1);
      detail = static_cast<Detail>(value[1] - 1);
    }
  }
  return ThreadRecord::Name(builder.operation({domain, shape, op, args.erase(0, 1), role, detail}),
                            std::move(name));
} catch (const trace::Malformed&) {
  return std::nullopt;
}

}  // namespace

RingDecoder::RingDecoder(ring::Consumer ring, ring::ClockKind clock, Ticks since,
                         const trace::Origin& process, Teams& teams, Devices& devices,
                         Destination& destination)
    : ring_(ring),
      clock_(clock),
      anchor_(since),
      process_(process),
      teams_(teams),
      devices_(devices),
      destination_(destination),
      ring_wait_(kRingWait, titled(kRingWait, "")) {}

bool RingDecoder::drain(uint64_t id) {
  const bool sound = ring_.refresh();
  const Ticks now = ring::read_clock(clock_);
  const uint64_t words = ring_.available();
  if (words != 0 && destination_.journal != nullptr) {
    const auto [first, second] = ring_.peek_all();
    destination_.journal->add(
        {Journal::Entry::Kind::kWords, process_.process, id, ring_.tail() + words, anchor_}, first,
        second);
  }
  decode_all(sound);
  anchor_ = now;
  if (words == 0) return false;
  heard_ns_ = ring::monotonic_ns();
  noted_stall_ = 0;
  repeats_stall_ = was_stopped_ = false;
  return true;
}

void RingDecoder::replay(const Journal::Entry& entry, Journal::Words words) {
  const ring::Consumer real = std::exchange(ring_, ring::Consumer(words));
  anchor_ = entry.time;
  decode_all(true);
  ring_ = real;
  ring_.seek(entry.tail);
}

void RingDecoder::decode_all(bool sound) {
  constexpr Ticks kSkew = 1 << 20;  // the counter is read with no fence, and on another CPU
  latest_ = ring::read_clock(clock_) + kSkew;
  do {
    if (sound) sound = decode_batch();
    if (!sound)
      ring_.skip(ring_.available());  // the head is the one place where a record surely starts
    ring_.release();
  } while (ring_.available() != 0);

  if (!sound && !std::exchange(damaged_, true)) destination_.stream.notice(Notice::kRingDamaged, 1);
}

void RingDecoder::flush() {
  if (!thread_) return;
  const trace::Origin& origin = thread_->track().origin();
  if (auto given = destination_.given_names.extract({origin.process, origin.tid})) {
    thread_->set_name(ring::NameSource::kUser, std::move(given.mapped()));
  }
  thread_->flush();
  if (too_deep_ != 0)
    destination_.stream.notice(Notice::kNestedTooDeeply, std::exchange(too_deep_, 0));
}

// Part of the ring at a time, so that a waiting thread gets room early.
bool RingDecoder::decode_batch() {
  const uint64_t stop_at = ring_.available() - std::min(ring_.available(), ring_.capacity() / 4);
  while (ring_.available() > stop_at) {
    if (thread_ && !destination_.is_held && thread_->track().depth() <= kDeepestForBursts)
      decode_burst(ring_.available() - stop_at);
    if (ring_.available() > stop_at && !decode_record()) return false;
  }
  return true;
}

// The collector's hot loop, for ranges and marks whose names the chunk already has. It stops at any
// other record, which `decode_record` then takes.
void RingDecoder::decode_burst(uint64_t most_words) {
  constexpr size_t kPrefetchWords = 64;  // the words are still in the producer's cache
  using Burst = trace::ThreadWriter::Burst;
  Burst::Begins stack;  // NOLINT(*-member-init)
  Burst burst(thread_->track(), stack);
  const std::span<const Word> words = ring_.peek(std::min(most_words, burst.room()));
  const std::span<const Slot> slots = slots_;
  const Ticks anchor = anchor_;
  const Ticks latest = latest_;

  const Word* next = words.data();
  for (; next != words.data() + words.size(); ++next) {
    __builtin_prefetch(next + kPrefetchWords);
    const Word word = *next;
    const bool is_late_end = ring::kind_of(word) == Kind::kEndAt && next != &words.back();
    const Ticks time = is_late_end ? next[1] : ring::time_of(word, anchor);
    const uint32_t subject = subject_of(word);
    if (time > latest) break;
    if (ring::kind_of(word) == Kind::kEvent) {
      if (subject >= slots.size()) break;
      const ThreadRecord::Name& name = slots[subject].name;
      if (burst.begin(name, time)) [[likely]] {
        continue;
      }
      const Word* const last = next + name.given_arg_count();
      if (!slots[subject].suits_bursts || last >= words.data() + words.size() ||
          !(name.shape() == Shape::kRange ? burst.begin(name, time, next + 1)
                                          : burst.mark(name, time, next + 1))) {
        break;
      }
      next = last;
    } else {
      if ((ring::kind_of(word) != Kind::kEnd && !is_late_end) || !burst.end(subject, time)) break;
      if (burst.ended().name->role() == Role::kTeam) [[unlikely]] {
        teams_.began_and_ended(burst.ended().args[0], time);
      }
      if (is_late_end) ++next;
    }
  }
  ring_.skip(static_cast<uint64_t>(next - words.data()));
  for (const Burst::Begun& open : burst.finish()) thread_->note_begin(*open.name, open.args);
}

bool RingDecoder::decode_event(Word word, Ticks time) {
  if (!thread_ || subject_of(word) >= slots_.size() || !slots_[subject_of(word)].defined)
    return call_sites_.contains(subject_of(word));
  ThreadRecord::Name& name = slots_[subject_of(word)].name;
  const size_t arg_count = name.given_arg_count();
  if (ring_.available() < leading_words(name.shape()) + arg_count) return false;

  std::array<uint64_t, kMaxLeadingWords> lead{};
  for (size_t at = 0; at < leading_words(name.shape()); ++at) lead[at] = ring_.take();
  std::array<uint64_t, kMaxCallArgs + 3> words;  // NOLINT(*-member-init)
  for (size_t at = 0; at < arg_count; ++at) words[at] = ring_.take();
  words[arg_count] = 0;
  const uint64_t* const args = words.data();
  if (name.shape() == Shape::kMark)
    devices_.tracks().note_mark(name.operation(), args[0], name.text());
  // A span's stop may be in any ring. Its start is never quick, so its own thread has seen the
  // hold.
  if (destination_.is_held && leading_words(name.shape()) == 0) {
    if (name.shape() == Shape::kRange) thread_->skip_ends(name.stack(), 1);
    ++destination_.held_events;
    return true;
  }
  if (name.shape() == Shape::kRange && thread_->track().depth() >= trace::kMostOpenRanges) {
    thread_->skip_ends(name.stack(), 1);
    ++too_deep_;
    return true;
  }
  switch (name.shape()) {
    case Shape::kRange: thread_->begin(name, time, args); break;
    case Shape::kSpan: thread_->track().start(name, time, lead[0], args); break;
    case Shape::kInterval:
      thread_->track().interval(name, time, std::min(lead[0], time), std::min(lead[1], time), args);
      break;
    case Shape::kMark:
    case Shape::kCounter: thread_->track().mark(name, time, args); break;
    case Shape::kResult: return false;
  }
  return true;
}

bool RingDecoder::decode_record() {
  const Word word = ring_.take();
  const Ticks time = ring::time_of(word, anchor_);
  const Kind kind = ring::kind_of(word);
  if (kind == Kind::kThread) {
    if (subject_of(word) != 0 || value_of(word) >> 32 != 0) return false;
    flush();
    trace::Origin origin = process_;
    origin.tid = static_cast<uint32_t>(value_of(word));
    thread_.emplace(destination_.builder, origin, teams_);
    return true;
  }
  if (!thread_) return false;

  const auto stack = static_cast<Stack>(subject_of(word));
  const bool has_stack = subject_of(word) < kStacks;
  const bool has_word = ring_.available() != 0;
  switch (kind) {
    case Kind::kEvent: return time <= latest_ && decode_event(word, time);
    case Kind::kEnd:
      if (!has_stack || time > latest_) return false;
      thread_->end(stack, time);
      return true;
    case Kind::kEndWith:
      if (!has_stack || !has_word || time > latest_) return false;
      thread_->end(stack, time, ring_.take());
      return true;
    case Kind::kDevice:
      return time <= latest_ &&
             decode_device_record(static_cast<ring::DeviceRecord>(subject_of(word)), time);
    case Kind::kText:
    case Kind::kSite: return decode_definition(word);
    case Kind::kEndAt:
      if (!has_stack || !has_word) return false;
      thread_->end(stack, std::min(ring_.take(), latest_));
      return true;
    case Kind::kStop:
      if (subject_of(word) >= kDomains.size() || !has_word || time > latest_) return false;
      thread_->track().stop(static_cast<Domain>(subject_of(word)), time, ring_.take());
      return true;
    case Kind::kUnrecorded:
      if (has_stack) thread_->skip_ends(stack, value_of(word));
      return has_stack;
    case Kind::kWaited:
      if (subject_of(word) != 0 || !has_word || time > latest_) return false;
      thread_->begin(ring_wait_, std::min(ring_.take(), time), {});
      thread_->end(ring_wait_.stack(), time);
      return true;
    case Kind::kThreadName: return decode_thread_name(word);
    default: return false;
  }
}

bool RingDecoder::decode_thread_name(Word word) {
  constexpr size_t kMostGivenNames = 1 << 16;  // the ids of some may never come
  std::string name;
  if (subject_of(word) > static_cast<uint32_t>(ring::NameSource::kUser) ||
      !take_text(value_of(word) & 0xffff, name)) {
    return false;
  }
  if (const auto tid = static_cast<uint32_t>(value_of(word) >> 16); tid != 0) {
    auto& given = destination_.given_names;
    if (given.size() == kMostGivenNames) given.erase(given.begin());
    given[{process_.process, tid}] = std::move(name);
  } else {
    thread_->set_name(static_cast<ring::NameSource>(subject_of(word)), std::move(name));
  }
  return true;
}

bool RingDecoder::take_text(uint64_t bytes, std::string& text) {
  if (bytes > kMaxLabelBytes || ring_.available() < ring::words_for(bytes)) {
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
  const uint64_t row = value_of(word) >> 16 & 0xffff;
  const auto stack = static_cast<Stack>(value_of(word) >> 32);
  if (row >= kOperationCount || !take_text(value_of(word) & 0xffff, text)) return false;

  const auto operation = static_cast<Operation>(row);
  if (is_site && operation == ring::kCallSite) {
    if (subject_of(word) < slots_.size()) slots_[subject_of(word)] = {};
    call_sites_[subject_of(word)] = {std::move(text), site};
    return true;
  }
  call_sites_.erase(subject_of(word));
  std::optional<ThreadRecord::Name> name;
  if (operation == furrow::operation("call") || operation == furrow::operation("described_mark")) {
    if (index_of(stack) >= kDomains.size()) return false;
    name = described_name(text, static_cast<Domain>(stack), spec_of(operation).shape,
                          destination_.builder);
  } else if (is_site) {
    const size_t path_bytes = std::min(text.find('\0'), text.size());  // tags may follow
    const trace::Place& place = destination_.symbolizer.place_of(text.substr(0, path_bytes), site);
    text.replace(0, path_bytes, trace::label_text(spec_of(operation).title, place));
    name.emplace(operation, std::move(text), stack);
  } else {
    name.emplace(operation, titled(operation, std::move(text)), stack);
  }
  if (!name) return false;
  if (subject_of(word) >= slots_.size()) slots_.resize(subject_of(word) + 1);
  const bool suits_bursts =
      name->shape() == Shape::kRange || operation == furrow::operation("described_mark");
  slots_[subject_of(word)] = {std::move(*name), true, suits_bursts};
  return true;
}

}  // namespace furrow::collector
