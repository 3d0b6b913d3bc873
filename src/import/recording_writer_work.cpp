// The part of RecordingWriter for kernels and copies.
#include <fmt/format.h>

#include "base/demangle/demangled.h"
#include "base/error.h"
#include "base/units.h"
#include "import/limits.h"
#include "import/recording_writer.h"

namespace furrow::import {
namespace {

// The words of work that has been joined: kind and device, queue, these five, and its arguments.
enum WorkWord : uint8_t { kName, kAnnotation, kOperator, kOuterOperator, kAwaited, kWorkWords };

trace::TrackId queue_in(Spool::Words words) {
  return {trace::TrackKind::kQueue, static_cast<int32_t>(words[0] >> 32), words[1]};
}

// The builder would demangle it with no bound, which is safe only for the program's own.
std::string with_plain_name(std::string_view text) {
  constexpr size_t kMostPlainBytes = 64 << 10;
  const std::string_view symbol = text.substr(0, text.find('\0'));
  if (!symbol.starts_with("_Z") || symbol.size() > kMaxNameBytes) return std::string(text);
  const size_t suffix = symbol.ends_with(".kd") ? 3 : 0;
  std::optional<std::string> name =
      demangled_cxx(symbol.substr(0, symbol.size() - suffix), Parameters::kShown, kMostPlainBytes);
  if (!name) return std::string(text);
  trace::add_tag(*name, kSymbolTag, symbol);
  return name->append(text.substr(symbol.size()));
}

}  // namespace

void RecordingWriter::join_work(Spool& by_time) {
  struct Cause {
    Spool::Key key;
    std::array<uint64_t, 4> words;
    uint64_t copy_bytes = 0;
  };
  std::optional<Cause> cause;
  std::map<std::pair<uint64_t, trace::TrackId>, uint64_t> awaited;  // 1 + the other queue
  uint64_t orphans = 0;
  bool has_calls = false;
  in_.launches_.drain([&](const Spool::Key& key, Spool::Words words) {
    const auto record = static_cast<Record>(words[0]);
    const bool has_cause = cause && cause->key.group == key.group && cause->key.time == key.time;
    if (record == Record::kCause) {
      // Calls inside a call share its correlation, and come later.
      if (!has_cause) cause = {key, {words[0], words[1], words[2], words[3]}};
      has_calls = true;
      return;
    }
    if (record == Record::kCopySize) {
      if (has_cause) cause->copy_bytes = words[1];
      return;
    }
    if (record == Record::kQueueWait) {
      if (awaited.size() < kMostThreads) awaited[{key.group, queue_in(words)}] = words[2] + 1;
      return;
    }
    trace::DeviceTracks::Work work{.is_copy = record == Record::kCopy};
    std::ranges::copy(words.subspan(5), work.args.begin());
    const auto from = has_cause ? cause->words : std::array<uint64_t, 4>{};
    if (has_cause) {
      work.set_cause(static_cast<uint64_t>(key.time), static_cast<uint32_t>(from[0] >> 32));
      if (work.is_copy && work.args[0] == 0) work.args[0] = cause->copy_bytes;
    } else {
      ++orphans;
    }
    const auto wait = awaited.extract({key.group, queue_in(words)});
    const auto [start, end] = std::pair(static_cast<Time>(words[3]), static_cast<Time>(words[4]));
    // Of two that start together the shorter goes first, so that one of no length opens no lane.
    by_time.add({key.group, start, end == kNoEnd ? 0 : kEndless - distance(start, end)},
                {words[0], words[1], words[2], from[1], from[2], from[3], wait ? wait.mapped() : 0},
                work.args);
  });
  if (has_calls)
    in_.mended("kernels and copies whose launch is not in the file, which are kept", orphans);
}

std::string RecordingWriter::text_of_work(Spool::Words ids) {
  std::string text = with_plain_name(label(LabelId{ids[kName]}).stored.text);
  trace::Label given;
  trace::read_label_text(text, given);
  // Furrow's own exports have these already.
  if (given.tag(kRangeTag).empty() && given.tag(kOperatorTag).empty()) {
    const Context context{LabelId{ids[kAnnotation]}, LabelId{ids[kOperator]},
                          LabelId{ids[kOuterOperator]}};
    context.add_tags(text, [this](LabelId id) { return label(id).stored.text; });
  }
  if (ids[kAwaited] != 0) trace::add_tag(text, kAwaitsTag, std::to_string(ids[kAwaited] - 1));
  return text;
}

void RecordingWriter::write_work(const Spool::Key& key, Spool::Words words) {
  constexpr size_t kMostLabels = 1 << 13;
  count_record();
  if (!in_.is_in_period(key.time)) return;
  const Process& process = in_.processes_[key.group];
  trace::DeviceTracks& devices = output_of(process).devices;
  trace::DeviceTracks::Work work{.is_copy = static_cast<Record>(words[0]) == Record::kCopy,
                                 .queue = queue_in(words),
                                 .start = ticks(key.time)};
  if (queues_.emplace(key.group, work.queue).second) {
    if (queues_.size() > kMostThreads)
      throw Error("it has over {} queues, which is the limit", readable_count(kMostThreads));
    const auto name = process.queues.find(work.queue);
    devices.name_queue(work.queue, name != process.queues.end()
                                       ? name->second
                                       : fmt::format("queue {}", work.queue.queue));
  }

  const Spool::Words ids = words.subspan(2, kWorkWords);
  if (work_labels_.size() == kMostLabels) work_labels_.clear();
  auto& known = work_labels_[{ids[0], ids[1], ids[2], ids[3], ids[4], key.group}];
  if (known == nullptr) {
    devices.set_label(work, text_of_work(ids), "");
    known = work.label;
  }
  work.label = known;
  std::ranges::copy(words.subspan(2 + kWorkWords), work.args.begin());
  if (key.length == 0) return devices.write_unfinished(work, work.start, 0);
  work.end = work.start + (kEndless - key.length);
  devices.write(work);
}

}  // namespace furrow::import
