// made_up_profile FILE END_NS writes a stream with the samples and ranges on standard input. See
// support/profiles.py, which writes those lines.
#include <fcntl.h>

#include <deque>
#include <iomanip>
#include <iostream>

#include "support/made_up_samples.h"

namespace {

using namespace furrow;
using namespace furrow::trace;

template <typename Enum>
Enum read_named(const auto& names) {
  std::string word;
  std::cin >> word;
  return static_cast<Enum>(std::ranges::find(names, word) - names.begin());
}

std::vector<Place> read_frames() {
  size_t count = 0;
  std::cin >> count;
  std::vector<Place> frames(count);
  for (Place& frame : frames) {
    std::cin >> std::quoted(frame.function) >> std::quoted(frame.module) >> frame.offset >>
        std::quoted(frame.file) >> frame.line >> frame.is_inlined;
    frame.language = read_named<Language>(kLanguages);
    frame.layer = read_named<Layer>(kLayers);
  }
  return frames;
}

}  // namespace

int main(int /*count*/, char** words) {
  const Ticks last = std::stoull(words[2]);
  StreamWriter stream(File::open(words[1], O_WRONLY | O_CREAT | O_TRUNC));
  stream.run({"./app"}, "node", 0, 0);
  stream.clock({0, 0}, {last, last});
  Builder builder(stream);
  std::deque<testing::MadeUpSamples> sampled;
  ProcessBuilder* traced = nullptr;
  uint32_t spans = 0;

  for (std::string kind; std::cin >> kind;) {
    uint32_t id = 0;
    std::string name;
    std::cin >> id;
    if (kind == "process") {
      Rank rank;
      bool is_traced = false;
      std::cin >> std::quoted(name) >> rank.number >> rank.of >> is_traced;
      sampled.emplace_back(builder, sampled.size() + 1, id, rank).command = {name};
      if (is_traced) traced = &builder.process(id, {name}, 0, rank);
      continue;
    }
    Ticks start = 0;
    Ticks end = 0;
    std::cin >> start >> end;
    if (kind == "sample") {
      const auto state = read_named<ThreadState>(kThreadStates);
      sampled.back().add(id, start, end, state, read_frames());
      continue;
    }
    std::cin >> std::quoted(name);
    if (traced == nullptr) return 1;
    Track& thread = traced->thread(id);
    const StoredOperation& push = StoredOperation::of(operation("nvtxRangePush"));
    const StoredOperation& span = StoredOperation::of(operation("nvtxRangeStart"));
    if (kind == "push") thread.begin(push, name, start);
    if (kind == "pop") thread.end(push.domain, end);
    if (kind == "span") {
      thread.start(thread.name(span, name), start, ++spans, {});
      thread.stop(span.domain, end, spans);
    }
  }
  for (testing::MadeUpSamples& process : sampled) {
    if (!process.cpus.empty()) process.write();
  }
  builder.finish({Outcome::Kind::kExited, 0}, last);
}
