#include "trace/write/thread_writer.h"

#include <algorithm>
#include <utility>

#include "trace/format/label_text.h"
#include "trace/format/limits.h"
#include "trace/write/launch_context.h"

namespace furrow::trace {
namespace {

constexpr size_t kChunkLabelBytes = 1 << 20;
constexpr size_t kFirstRoom = 64;

}  // namespace

ThreadWriter::Name::Name(const StoredOperation& stored, std::string text)
    : shape_(stored.shape),
      role_(stored.role),
      stack_(stack_of(stored.domain)),
      arg_count_(stored.arg_count),
      given_arg_count_(static_cast<uint8_t>(stored.arg_count - (stored.has_result ? 1 : 0))),
      stored_(&stored),
      text_(std::move(text)) {
  if (text_.size() > kMostStoredNameBytes) text_.resize(kMostStoredNameBytes);
}

ThreadWriter::ThreadWriter(StreamWriter& stream, const Origin& origin)
    : stream_(stream), origin_(origin) {}

void ThreadWriter::begin(Name& name, Ticks time, Words args) {
  add(name, time);
  add_args(name, args);
  open_.push_back({last_, name.label_, name.stack_, name.arg_count_});
  for (size_t at = 0; at < name.arg_count_; ++at) open_args_.push_back(args[at]);
}

void ThreadWriter::end(Stack stack, Ticks time) {
  advance(time);
  auto range = open_.end();
  auto args = open_args_.end();
  do {
    --range;
    args -= range->arg_count;
  } while (range->stack != stack);

  const auto inside = static_cast<uint64_t>(open_.end() - range - 1);
  codes_[events_++] = inside == 0 ? kEndInnermost : kEndBuried;
  if (inside != 0) {
    add_word(inside);
    flags_ |= kHasCrossing;
  }
  open_args_.erase(args, args + range->arg_count);
  open_.erase(range);
}

void ThreadWriter::set_result(Stack stack, Ticks time, uint64_t result) {
  const auto range = std::ranges::find(open_.rbegin(), open_.rend(), stack, &Open::stack);
  mark(result_, time, Args{static_cast<uint64_t>(range - open_.rbegin()), result});
}

std::string_view ThreadWriter::launch_tags() {
  LaunchContext<const StoredLabel*> context;
  for (const Open& range : open_)
    context.enter(*labels_[range.label].operation, &labels_[range.label]);
  launch_tags_.clear();
  context.add_tags(launch_tags_,
                   [](const StoredLabel* label) { return std::string_view(label->text); });
  return launch_tags_;
}

void ThreadWriter::start(Name& name, Ticks time, uint64_t id, Words args) {
  add(name, time);
  add_span_key(name.stored_->domain, id);
  add_args(name, args);
}

void ThreadWriter::stop(Domain domain, Ticks time, uint64_t id) {
  advance(time);
  codes_[events_++] = kStopSpan;
  add_span_key(domain, id);
}

void ThreadWriter::interval(Name& name, Ticks time, Ticks start, Ticks end, Words args) {
  add(name, time);
  flags_ &= static_cast<uint16_t>(~kHasNoSpans);
  add_word(zigzag(start - first_));
  add_word(zigzag(end - first_));
  add_args(name, args);
}

void ThreadWriter::mark(Name& name, Ticks time, Words args) {
  add(name, time);
  add_args(name, args);
}

void ThreadWriter::resume(size_t events, Ticks last, std::span<const Burst::Begun> begun) {
  events_ = events;
  last_ = last;
  for (const Burst::Begun& range : begun) {
    const Name& name = *range.name;
    open_.push_back({range.start, name.label_, name.stack_, name.arg_count_});
    for (size_t at = 0; at < name.arg_count_; ++at) {
      open_args_.push_back(at < name.given_arg_count_ ? range.args[at] : 0);
    }
  }
}

// Stores the next event's time, and makes room for its code.
void ThreadWriter::advance(Ticks time) {
  time = std::max(time, last_);
  if (events_ == room_ || time - last_ > kLongestDelta) make_room(time);
  deltas_[events_] = static_cast<uint32_t>(time - last_);
  last_ = time;
}

void ThreadWriter::add(Name& name, Ticks time) {
  advance(time);
  if (name.generation_ != generation_) add_label(name);
  codes_[events_++] = kFirstLabel + name.label_;
}

void ThreadWriter::make_room(Ticks time) {
  const bool full = events_ >= most_chunk_events(carried_count_);
  const bool gap = time - last_ > kLongestDelta;
  if (full || gap || label_bytes_ >= kChunkLabelBytes) flush();
  if (events_ == 0) begin_chunk(time);

  if (events_ == codes_.size()) {
    codes_.resize(std::max(kFirstRoom, 2 * events_));
    deltas_.resize(codes_.size());
  }
  room_ = std::min(codes_.size(), most_chunk_events(carried_count_));
}

void ThreadWriter::begin_chunk(Ticks time) {
  generation_ = stream_.next_generation();
  first_ = last_ = time;
  flags_ = kHasNoSpans;
  label_bytes_ = 0;
  previous_span_key_ = 0;

  carried_.clear();
  carried_count_ = open_.size();
  auto arg = open_args_.begin();
  for (const Open& open : open_) {
    carried_.number(open.label).number(first_ - open.start);
    for (size_t count = 0; count < open.arg_count; ++count) carried_.number(*arg++);
  }
}

void ThreadWriter::add_label(Name& name) {
  name.generation_ = generation_;
  if (name.shape_ == Shape::kRange && name.arg_count_ == 0) name.plain_generation_ = generation_;
  name.label_ = static_cast<uint32_t>(labels_.size());
  labels_.push_back({name.stored_, name.text_});
  name.previous_args_ = static_cast<uint32_t>(previous_args_.size());
  previous_args_.resize(previous_args_.size() + name.arg_count_);
  label_bytes_ += sizeof(StoredLabel) + name.text_.size();
  if (label_bytes_ >= kChunkLabelBytes) room_ = events_ + 1;
}

void ThreadWriter::make_room_for_words(size_t count) {
  if (words_ + count <= low_words_.size()) [[likely]] {
    return;
  }
  low_words_.resize(2 * (words_ + count));
  high_words_.resize(low_words_.size());
}

void ThreadWriter::add_args(const Name& name, Words args, size_t count) {
  const size_t all = name.arg_count_;
  make_room_for_words(all);
  uint64_t* const previous = previous_args_.data() + name.previous_args_;
  uint32_t* const low = low_words_.data() + words_;
  uint32_t* const high = high_words_.data() + words_;
  words_ += all;
  for (size_t at = 0; at < all; ++at) {
    const uint64_t value = at < count ? args[at] : 0;
    const uint64_t word = zigzag(value - std::exchange(previous[at], value));
    low[at] = static_cast<uint32_t>(word);
    high[at] = static_cast<uint32_t>(word >> 32);
  }
}

void ThreadWriter::add_span_key(Domain domain, uint64_t id) {
  const uint64_t key = span_key(domain, id);
  add_word(zigzag(key - previous_span_key_));
  previous_span_key_ = key;
  flags_ &= static_cast<uint16_t>(~kHasNoSpans);
}

void ThreadWriter::add_word(uint64_t word) {
  make_room_for_words(1);
  low_words_[words_] = static_cast<uint32_t>(word);
  high_words_[words_++] = static_cast<uint32_t>(word >> 32);
}

void ThreadWriter::write_dictionary(PayloadWriter& out) const {
  std::vector<const StoredOperation*> used;
  PayloadWriter labels;
  for (const StoredLabel& label : labels_) {
    const auto index = static_cast<size_t>(std::ranges::find(used, label.operation) - used.begin());
    if (index == used.size()) used.push_back(label.operation);
    labels.number(index).text(label.text);
  }
  out.number(used.size());
  for (const StoredOperation* operation : used) {
    out.raw(operation->names);
    out.number(static_cast<uint64_t>(operation->shape)).raw(operation->args);
  }
  out.number(labels_.size()).raw(labels.bytes());
  out.number(carried_count_).raw(carried_.bytes());
  for (const StoredOperation* operation : used)
    out.number(static_cast<uint64_t>(operation->role))
        .number(static_cast<uint64_t>(operation->detail));
}

void ThreadWriter::flush() {
  if (events_ == 0) return;
  using enum ColumnEncoder::Content;
  ColumnEncoder& encoder = stream_.encoder();
  PayloadWriter dictionary;
  write_dictionary(dictionary);
  PayloadWriter payload;
  encoder.block(dictionary.bytes(), kRepetitive, payload);
  encoder.column({codes_.data(), events_}, kRepetitive, payload);
  encoder.column({deltas_.data(), events_}, kNoisy, payload);
  encoder.column({low_words_.data(), words_}, kRepetitive, payload);
  encoder.column({high_words_.data(), words_}, kRepetitive, payload);
  stream_.append({.kind = ChunkKind::kEvents,
                  .flags = flags_,
                  .origin = origin_,
                  .first = first_,
                  .last = last_,
                  .events = static_cast<uint32_t>(events_)},
                 payload.bytes());

  events_ = room_ = words_ = 0;
  previous_args_.clear();

  // Only the labels of open ranges live on.
  constexpr uint32_t kNotKept = ~0U;
  std::vector<uint32_t> kept_as(labels_.size(), kNotKept);
  std::vector<StoredLabel> kept;
  for (Open& open : open_) {
    if (kept_as[open.label] == kNotKept) {
      kept_as[open.label] = static_cast<uint32_t>(kept.size());
      kept.push_back({labels_[open.label].operation, std::move(labels_[open.label].text)});
    }
    open.label = kept_as[open.label];
  }
  labels_ = std::move(kept);
}

void ThreadWriter::flush_and_shrink() {
  flush();
  for (auto* column : {&codes_, &deltas_, &low_words_, &high_words_}) {
    *column = std::vector<uint32_t>();
  }
}

size_t ThreadWriter::buffer_bytes() const {
  return (codes_.size() + low_words_.capacity()) * 2 * sizeof(uint32_t) +
         (events_ == 0 ? 0 : label_bytes_);
}

}  // namespace furrow::trace
