// Events that outlive the chunk in which they began.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "trace/format/label.h"
#include "trace/read/trace.h"

namespace furrow::trace {

// A thread's open ranges between two of its chunks.
class OpenRanges {
 public:
  // Copies the ranges, with their labels and arguments.
  void keep(std::span<const Range> ranges, uint64_t now_ns);

  [[nodiscard]] std::span<const Range> ranges() const { return ranges_; }
  [[nodiscard]] uint64_t last_ns() const { return last_ns_; }

 private:
  std::vector<Range> ranges_;
  std::vector<Label> labels_;
  std::vector<uint64_t> args_;
  uint64_t last_ns_ = 0;
};

// Pairs starts with stops. They may be on different threads, so either can be read first.
class SpanMatcher {
 public:
  struct Start {
    const Thread* thread;
    Label label;
    std::vector<uint64_t> args;
    uint64_t ns;

    [[nodiscard]] Event event() const { return {&label, args.data(), ns}; }
  };

  // Each returns the other half if that has been seen, and else keeps its own.
  std::optional<uint64_t> start(const Thread& thread, uint64_t key, const Event& event);
  std::optional<Start> stop(const Thread& thread, uint64_t key, uint64_t ns);

  // Takes over another's halves, and tells of each pair that this makes.
  void adopt(SpanMatcher earlier, const std::function<void(const Start&, uint64_t stop)>& matched);

  using Key = std::pair<size_t, uint64_t>;  // the process, and the key within it
  [[nodiscard]] const std::map<Key, Start>& unstopped() const { return starts_; }
  [[nodiscard]] uint64_t stray_stops() const { return stops_.size() + repeated_stops_; }

 private:
  std::map<Key, Start> starts_;
  std::map<Key, uint64_t> stops_;
  uint64_t repeated_stops_ = 0;
};

}  // namespace furrow::trace
