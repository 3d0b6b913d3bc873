#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "trace/write/thread_writer.h"

namespace furrow::trace {

class Builder;

// A thread, or a lane of a device's queue. To its writer it adds a name, and calls that look up the
// names of events. Their `operation` is a row of the table, or a StoredOperation that outlives the
// track.
class Track : public ThreadWriter {
 public:
  using Values = std::array<uint64_t, 32>;  // an event's arguments

  // It takes the stream's next thread number. A device's track makes its tid from that.
  Track(Builder& builder, Origin origin, const TrackId& id = {});

  void set_name(std::string name);
  // For a new part of the stream.
  void forget_written_name() { is_name_written_ = false; }

  using ThreadWriter::begin;
  using ThreadWriter::end;
  using ThreadWriter::mark;
  void begin(const auto& operation, std::string_view text, Ticks time, const Values& args = {}) {
    begin(name(operation, text), time, args.data());
  }
  void end(Domain domain, Ticks time) { end(stack_of(domain), time); }
  void mark(const auto& operation, std::string_view text, Ticks time, const Values& args = {}) {
    end_ranges_until(time);
    mark(name(operation, text), time, args.data());
  }
  // For ranges whose ends are known: give them in order of start, outermost first, and not among
  // calls of `begin`. One that comes too late or does not nest is kept as an interval.
  void range(const auto& operation, std::string_view text, Ticks start, Ticks end,
             const Values& args = {}) {
    add_range(StoredOperation::of(operation), text, start, end, args);
  }
  void end_ranges_until(Ticks time);

  // Valid until the next look-up.
  Name& name(const StoredOperation& operation, std::string_view text);
  Name& name(Operation row, std::string_view text) { return name(StoredOperation::of(row), text); }

  void flush();

  // After a flush.
  void serialize(auto& archive) {
    ThreadWriter::serialize(archive);
    archive(name_, is_name_written_, ends_);
  }

 private:
  void add_range(const StoredOperation& operation, std::string_view text, Ticks start, Ticks end,
                 const Values& args);

  Builder& builder_;
  TrackId id_;
  std::optional<std::string> name_;
  bool is_name_written_ = false;
  std::vector<std::pair<Ticks, Stack>> ends_;  // of the open ones of `range`
  std::unordered_map<std::string, Name> names_;
  size_t name_bytes_ = 0;
  std::string key_;
};

}  // namespace furrow::trace
