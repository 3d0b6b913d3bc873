#include "import/chrome/pairs.h"

#include "import/limits.h"

namespace furrow::import::chrome {

Spool::Key Pairs::key_of(const Event& event, const Thread& thread) {
  const Time time = event.time.value_or(0);
  if (event.phase == 'B' || event.phase == 'E') return {thread.number, time};
  const JsonValue& other_id = event.json["id2"];
  const JsonValue& global = other_id["global"];
  key_.assign(event.category).append(1, '\0').append(event.name).append(1, '\0');
  key_.append(event.json["scope"].text).append(1, '\0');
  key_.append(event.json["id"].text).append(other_id["local"].text).append(global.text);
  if (!global) key_.append(trace::bytes_of(thread.process->number));
  return {trace::checksum(key_) | uint64_t{1} << 63, time};
}

void Pairs::begin(const Event& event, const Thread& thread, LabelId label, Recording::Args args,
                  std::optional<uint32_t> depth) {
  threads_.resize(std::max<size_t>(threads_.size(), thread.number + 1));
  threads_[thread.number] = &thread;
  spool_.add(key_of(event, thread),
             {thread.number, static_cast<uint64_t>(label), depth ? uint64_t{*depth} + 1 : 0}, args);
}

void Pairs::end(const Event& event, const Thread& thread) { spool_.add(key_of(event, thread), {}); }

void Pairs::finish() {
  struct Open {
    Time start;
    std::vector<uint64_t> words;
  };
  std::vector<Open> open;
  uint64_t group = 0;
  const auto close = [&](Time end) {
    const auto& [start, words] = open.back();
    const Thread& thread = *threads_[words[0]];
    const Recording::Args args = std::span(words).subspan(3);
    if (words[2] != 0) {
      recording_.range(thread, LabelId{words[1]}, start, end, args,
                       {.depth = static_cast<uint32_t>(words[2] + open.size())});
    } else {
      recording_.span(thread, LabelId{words[1]}, start, end, args);
    }
    open.pop_back();
  };
  spool_.drain([&](const Spool::Key& key, Spool::Words words) {
    while (key.group != group && !open.empty()) close(kNoEnd);
    group = key.group;
    if (!words.empty()) {
      open.push_back({key.time, {words.begin(), words.end()}});
      if (open.size() > kMostOpenPairs) close(kNoEnd);
    } else if (open.empty()) {
      recording_.left_out("ends of ranges that began before the file does");
    } else {
      close(key.time);
    }
  });
  while (!open.empty()) close(kNoEnd);
}

}  // namespace furrow::import::chrome
