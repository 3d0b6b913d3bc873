#include "trace/read/event_chunk.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "trace/format/label_text.h"
#include "trace/read/known_names.h"

namespace furrow::trace {
namespace {

constexpr uint64_t kMaxStoredArgs = 256;

// Returns `count`.
size_t spend(uint64_t& entries_left, size_t count) {
  entries_left -= at_most(entries_left, count, Limit::kChunkSize);
  return count;
}

std::string_view read_name(PayloadReader& in) {
  return in.raw(at_most(kMostStoredNameBytes, in.number(), Limit::kNameLength));
}

std::shared_ptr<OperationInfo> read_operation(PayloadReader& in, uint64_t& entries_left) {
  OperationInfo info{to_utf8(read_name(in)),
                     to_utf8(read_name(in)),
                     to_utf8(read_name(in)),
                     in.up_to(Shape::kResult),
                     {}};
  info.args.resize(spend(entries_left, in.number_below(kMaxStoredArgs)));
  for (OperationInfo::Arg& arg : info.args)
    arg = {to_utf8(read_name(in)), in.known_or(ArgType::kUnsigned, ArgType::kCorrelation)};
  if (info.shape == Shape::kCounter && info.args.empty()) throw Malformed();
  if (info.shape == Shape::kResult && info.args.size() != 2) throw Malformed();
  return std::make_shared<OperationInfo>(std::move(info));
}

}  // namespace

void EventChunk::decode(const ChunkHeader& header, std::string_view payload) {
  first = header.first;
  may_have_spans = (header.flags & kHasNoSpans) == 0;
  PayloadReader in(payload);
  const ChunkLimits limits(payload.size());
  read_dictionary(in, limits);
  for (auto* column : {&codes, &deltas})
    decoder_.column(in, most_chunk_events(carried.size()), *column);
  for (auto* column : {&low_words_, &high_words_})
    decoder_.column(in, limits.bytes / sizeof(uint64_t), *column);

  if (codes.size() != header.events || deltas.size() != codes.size() ||
      high_words_.size() != low_words_.size() || header.last < first ||
      sum_of(deltas) > header.last - first) {
    throw Malformed();
  }
  // One pass that vectorises, so that chunks of plain ranges need no other.
  const auto code_count = static_cast<uint32_t>(word_counts_.size());
  uint32_t any_unknown = 0;
  uint32_t any_with_words = 0;
  for (const uint32_t code : codes) {
    any_unknown |= static_cast<uint32_t>(code >= code_count);
    any_with_words |= static_cast<uint32_t>(code - kEndBuried < kFirstLabel - kEndBuried);
  }
  if (any_unknown != 0) throw Malformed();
  for (size_t code = kFirstLabel; code < code_count; ++code) any_with_words |= word_counts_[code];
  words.clear();
  if (any_with_words != 0) restore_words();
}

void EventChunk::decode_dictionary(const ChunkHeader& header, std::string_view payload) {
  first = header.first;
  PayloadReader in(payload);
  read_dictionary(in, ChunkLimits(payload.size()));
}

void EventChunk::read_dictionary(PayloadReader& payload, const ChunkLimits& limits) {
  PayloadReader in(decoder_.block(payload, limits.bytes));
  uint64_t entries_left = limits.entries;
  std::vector<std::shared_ptr<OperationInfo>> operations(spend(entries_left, in.count()));
  for (auto& operation : operations) operation = read_operation(in, entries_left);

  labels.clear();
  labels.resize(spend(entries_left, in.count()));
  word_counts_.assign(kFirstLabel, 1);
  word_counts_[kEndInnermost] = 0;
  for (Label& label : labels) {
    label.operation = operations[in.number_below(operations.size())];
    read_label_text(read_name(in), label);
    spend(entries_left, label.tags.size());
    const auto& args = label.operation->args;
    label.shape = label.operation->shape;
    label.arg_count = static_cast<uint32_t>(args.size());
    label.has_value =
        !args.empty() && (label.shape == Shape::kCounter || args[0].name == kPayloadArg ||
                          args[0].name == kValueArg || args[0].name == kBytesArg);
    label.correlation_at = static_cast<uint32_t>(
        std::ranges::find(args, ArgType::kCorrelation, &OperationInfo::Arg::type) - args.begin());
    label.has_result =
        label.shape == Shape::kRange && !args.empty() && args.back().name == kResultArg;
    word_counts_.push_back(label.arg_count + static_cast<uint32_t>(leading_words(label.shape)));
  }

  carried.resize(at_most(limits.open_ranges, in.count(), Limit::kDepth));
  carried_args.clear();
  for (Carried& range : carried) {
    range.label = static_cast<uint32_t>(in.number_below(labels.size()));
    range.start = first - in.number();
    range.first_arg = carried_args.size();
    const Label& label = labels[range.label];
    if (label.shape != Shape::kRange || range.start > first) throw Malformed();
    for (size_t count = 0; count < label.arg_count; ++count) carried_args.push_back(in.number());
  }
  if (in.is_at_end()) return infer_from_names(labels);
  for (const auto& operation : operations) {
    const Role role = in.known_or(Role::kOther, kLastRole);
    operation->set_role(role, in.known_or(Detail::kNone, kLastDetail));
  }
}

// Span keys are stored as differences from the last key, the times of intervals from the chunk's
// first, and arguments from the label's last ones.
void EventChunk::restore_words() {
  words.resize(low_words_.size());
  std::vector<size_t> previous_at(labels.size(), words.size());
  uint64_t span_key = 0;
  size_t at = 0;
  const auto stored = [&] { return uint64_t{high_words_[at]} << 32 | low_words_[at]; };
  for (const uint32_t code : codes) {
    if (word_counts_[code] == 0) continue;
    if (word_counts_[code] > words.size() - at) throw Malformed();
    if (code == kEndBuried) {
      words[at] = stored();
      ++at;
      continue;
    }
    if (code == kStopSpan || labels[code - kFirstLabel].shape == Shape::kSpan) {
      span_key += unzigzag(stored());
      words[at++] = span_key;
      if (code == kStopSpan) continue;
    } else if (labels[code - kFirstLabel].shape == Shape::kInterval) {
      for (const size_t end = at + 2; at < end; ++at) words[at] = first + unzigzag(stored());
    }
    const size_t previous = std::exchange(previous_at[code - kFirstLabel], at);
    for (size_t arg = 0; arg < labels[code - kFirstLabel].arg_count; ++arg, ++at) {
      words[at] = (previous == words.size() ? 0 : words[previous + arg]) + unzigzag(stored());
    }
  }
}

}  // namespace furrow::trace
