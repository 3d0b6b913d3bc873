// The way into a trace, for the collector and for whatever else has events to write:
//
//   Builder builder(stream);
//   stream.tick_in_nanoseconds();
//   ProcessBuilder& process = builder.process(pid, {"./app"}, start);
//   process.thread(tid).range(operation("roctxRangePushA"), "step", start, end);
//   process.devices.kernel(launch, start, end, tid);
//   builder.finish(outcome, end);
//
// It numbers processes and tracks, lays device work out in lanes, and stores each operation, frame
// and stack once.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "trace/format/label_text.h"
#include "trace/write/device_tracks.h"

namespace furrow::trace {

// One program image.
class ProcessBuilder {
 public:
  // The origin has no thread in it.
  ProcessBuilder(Builder& builder, const Origin& origin)
      : devices(builder, origin), builder_(builder), origin_(origin) {}

  // Writes the command, start and rank, which may have changed. The tracks' names follow again.
  void describe();
  // It is made at the first call.
  Track& thread(uint32_t tid);
  void flush();
  // Those of Track::range.
  void end_ranges();
  void end(Ticks time);

  [[nodiscard]] const Origin& origin() const { return origin_; }

  // After a flush. The collector keeps the tracks of threads itself, each with its ring.
  void serialize(auto& archive) { archive(origin_, command, start, rank, devices); }

  std::vector<std::string> command;
  Ticks start = 0;
  Rank rank;
  DeviceTracks devices;

 private:
  Builder& builder_;
  Origin origin_;
  std::map<uint32_t, Track> threads_;
};

class Builder {
 public:
  explicit Builder(StreamWriter& stream) : stream(stream) {}
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  ProcessBuilder& process(uint32_t pid, std::vector<std::string> command, Ticks start,
                          Rank rank = {});

  // These last as long as the builder.
  const StoredOperation& operation(const StoredOperation& wanted) {
    return *operations_.insert(wanted).first;
  }
  const StoredOperation& operation(StoredOperation wanted, Shape shape) {
    wanted.shape = shape;
    return operation(wanted);
  }
  const StoredOperation& operation(const CallSpec& mark) {
    return operation({mark.domain, Shape::kMark, mark.name, mark.args, mark.role, mark.detail});
  }
  [[nodiscard]] size_t operation_count() const { return operations_.size(); }

  // A call stack is its innermost frame and the stack of its callers. Equal ones get one number,
  // which a sample holds, or an event in an argument named kStackArg.
  FrameId frame(const Place& place) { return FrameId{frames_.add(label_text("", place))}; }
  CallStackId stack(CallStackId callers, FrameId frame);

  Origin numbered(Origin origin, const TrackId& id);

  // Puts the new stacks, and the events of the processes of `process`, into the file.
  void flush();
  // Only the stacks, as before the samples that refer to them.
  void write_stacks();
  [[nodiscard]] size_t stack_count() const { return stacks_.numbers.size(); }
  // For a new part of the stream, or to save memory. Those that come again get new numbers.
  void forget_stacks();
  // A process that has not been ended is taken to have been still running.
  void finish(Outcome outcome, Ticks time, Cost cost = {});

  // After a flush.
  void serialize(auto& archive) { archive(stream, tracks_, frames_, stacks_); }

  StreamWriter& stream;

 private:
  // Numbers its entries from 1.
  struct Table {
    uint32_t add(std::string entry);
    void write(ChunkKind kind, StreamWriter& out);
    void serialize(auto& archive) { archive(numbers, unwritten, count); }

    std::unordered_map<std::string, uint32_t> numbers;
    std::vector<std::string> unwritten;
    uint32_t count = 0;
  };

  std::set<StoredOperation> operations_;
  std::deque<ProcessBuilder> processes_;
  uint32_t tracks_ = 0;
  Table frames_;
  Table stacks_;
};

}  // namespace furrow::trace
