#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "support/by_name.h"
#include "trace/format/folder.h"
#include "trace/read/replay.h"

namespace furrow::testing {

// A new trace in a folder that is removed afterwards.
class ScratchTrace {
 public:
  ScratchTrace() : folder(make_folder()), stream(trace::create_trace(folder, false)) {}
  ScratchTrace(const ScratchTrace&) = delete;
  ScratchTrace& operator=(const ScratchTrace&) = delete;
  ~ScratchTrace() { std::filesystem::remove_all(folder); }

  void tick_in_nanoseconds() { stream.tick_in_nanoseconds(); }

  std::filesystem::path folder;
  trace::StreamWriter stream;
  trace::Builder builder{stream};

 private:
  static std::filesystem::path make_folder() {
    std::string name = std::filesystem::temp_directory_path() / "furrow-test-XXXXXX";
    return mkdtemp(name.data());
  }
};

struct SeenEvent {
  uint32_t tid = 0;
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
  std::string name;
  Shape shape{};
  std::vector<uint64_t> args{};
  bool unfinished = false;
  uint64_t self_ns = 0;

  auto operator<=>(const SeenEvent&) const = default;
};

// Every event of a trace, sorted.
inline std::vector<SeenEvent> read_events(trace::Trace& trace) {
  using namespace trace;
  struct Lister {
    void next_chunk(const Thread& /*thread*/) {}
    void begin(const Thread& /*thread*/, Range& /*range*/, const Range* /*parent*/) {}
    void end(const Thread& thread, const Range& range, Ending ending, size_t /*depth*/) {
      span(thread, range, ending);
      events.back().self_ns = range.self_ns;
    }
    void span(const Thread& thread, const Event& event, Ending ending) {
      events.push_back({thread.tid,
                        event.start_ns,
                        ending.ns,
                        event.label->name,
                        event.label->shape,
                        {event.args, event.args + event.label->arg_count},
                        ending.unfinished});
    }
    void mark(const Thread& thread, const Event& event) {
      span(thread, event, {event.start_ns, false});
    }
    void counter(const Thread& thread, const Event& event) { mark(thread, event); }
    std::vector<SeenEvent> events;
  } lister;
  replay(trace, lister);
  std::ranges::sort(lister.events);
  return lister.events;
}

}  // namespace furrow::testing
