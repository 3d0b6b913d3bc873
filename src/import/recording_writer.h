// The second half of a Recording: its sorted records become a stream.
//
// Threads are written first, in order of time, which shows what each call was made in. Those causes
// meet their work in order of correlation, however far apart the two lie in the file or in time.
// The work is then put in order of time again.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "import/recording.h"
#include "trace/write/launch_context.h"

namespace furrow::import {

inline constexpr uint64_t kEndless = ~uint64_t{0} - 1;  // as a length
inline constexpr double kReadingShare = 0.75;           // of an import's time

constexpr uint64_t distance(Time from, Time to) {
  return static_cast<uint64_t>(to) - static_cast<uint64_t>(from);
}

// A record's first word: its kind, and a thread's or a device's number.
constexpr uint64_t pack(auto record, uint32_t number) {
  return static_cast<uint64_t>(record) | uint64_t{number} << 32;
}

inline Spool::Key launch_key(const Process& process, uint64_t correlation, auto record) {
  return {process.number, static_cast<int64_t>(correlation), 0, static_cast<uint32_t>(record)};
}

class RecordingWriter {
 public:
  explicit RecordingWriter(Recording& recording);

  void write();

 private:
  using Record = Recording::Record;

  using Context = trace::LaunchContext<LabelId>;

  struct OpenRange {
    Ticks end;
    Stack stack;
    uint64_t operator_id;
    Context context;
  };

  struct ThreadState {
    trace::Track* track = nullptr;
    std::vector<OpenRange> open;
    Ticks next_end = kEndless;
    bool has_samples = false;
  };

  struct Label {
    trace::StoredLabel stored;
    Stack stack{};
    size_t correlation_at = Spool::kMostWords;
    std::unordered_map<uint32_t, trace::Track::Name> names;  // by thread
  };

  // In recording_writer.cpp.
  [[nodiscard]] Ticks ticks(Time time) const { return distance(in_.first_, time); }
  trace::ProcessBuilder& output_of(const Process& process);
  [[nodiscard]] static uint32_t tid_of(const Thread& thread);
  Label& label(LabelId id);
  void count_record();
  void write_event(const Spool::Key& key, Spool::Words words);
  void write_range(const Thread& thread, Label& of, LabelId id, const Spool::Key& key,
                   uint64_t operator_id, const trace::Track::Values& args);
  void write_span(trace::Track& track, const Label& of, const Spool::Key& key,
                  const trace::Track::Values& args);
  trace::Track::Name& name_on(const Thread& thread, Label& of);
  static void end_ranges(ThreadState& state, Ticks before);
  [[nodiscard]] Context context_of(const ThreadState& state, uint64_t operator_id) const;
  void add_sample(const Thread& thread, Time time, Spool::Words words);
  void write_samples();
  void end_threads();

  // In recording_writer_work.cpp.
  void join_work(Spool& by_time);
  void write_work(const Spool::Key& key, Spool::Words words);
  std::string text_of_work(Spool::Words ids);

  Recording& in_;
  uint64_t records_;
  uint64_t done_ = 0;
  std::vector<trace::ProcessBuilder*> outputs_;  // by process
  std::vector<ThreadState> threads_;
  const Process* current_ = nullptr;
  std::vector<const Thread*> current_threads_;
  std::unordered_map<LabelId, Label> labels_;
  size_t label_bytes_ = 0;
  std::map<std::string, Stack> scopes_;
  uint64_t spans_ = 0;
  std::vector<trace::StoredSample> samples_;
  std::optional<Ticks> sampled_since_;
  std::set<std::pair<uint64_t, trace::TrackId>> queues_;
  std::map<std::array<uint64_t, 6>, std::shared_ptr<trace::DeviceTracks::Label>> work_labels_;
};

}  // namespace furrow::import
