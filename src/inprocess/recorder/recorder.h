#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "common/model/device.h"
#include "common/model/notices.h"
#include "common/model/operations.h"
#include "common/ring/device_records.h"
#include "inprocess/recorder/span_ids.h"
#include "inprocess/recorder/thread.h"

namespace furrow::recorder {

// What an event is named after.
class Subject {
 public:
  using Tags = std::span<const Tag>;

  static Subject text(std::string_view text, Tags tags = {}) { return {text, nullptr, tags}; }
  static Subject site(const void* return_address, Tags tags = {}) {
    return {"", return_address, tags};
  }

 private:
  friend class Recorder;
  Subject(std::string_view text, const void* site, Tags tags)
      : text_(text), site_(site), tags_(tags) {}

  std::string_view text_;
  const void* site_;
  Tags tags_;
};

using Args = std::array<uint64_t, kMaxArgs>;

// How a source records, for the length of one call from the program. It sees to attaching, pauses,
// the user's selection and full rings, and keeps ranges whole: an end is recorded if, and only if,
// its begin was.
class Recorder {
 public:
  using Use = ring::Producer::Use;

  explicit Recorder(Domain domain) : Recorder(domain, stack_of(domain)) {}
  Recorder(Domain domain, Stack stack);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  // False if this call cannot record at all. Events may still be given, and are then counted.
  [[nodiscard]] bool is_attached() const { return state_ == State::kAttached; }

  [[nodiscard]] Ticks now() const;

  // A string from the program, made safe. Misuse is counted.
  std::string_view checked(const char* name);

  // Returns the name's slot if it has one, whether or not the range was recorded.
  uint32_t begin(Operation operation, const Subject& subject, const Args& args = {});
  // Also lets the quick paths find the name at this address.
  void begin_and_remember(Operation operation, const char* name, Style style = {},
                          Subject::Tags tags = {}, const Args& args = {});
  void end();
  // A time before the thread's previous event stands for the time of that event.
  void end_at(Ticks time);

  // Returns whether the span was recorded. Only then may it be stopped.
  bool start(Operation operation, const Subject& subject, uint64_t id, const Args& args = {});
  void stop(uint64_t id);
  // The same, for ids that `ids` issued and that the program may misuse.
  void start(SpanIds& ids, uint64_t id, Operation operation, const Subject& subject,
             const Args& args = {});
  void stop(SpanIds& ids, uint64_t id);

  void interval(Operation operation, const Subject& subject, Ticks start, Ticks end);
  // For one that was found wanted when it began.
  void interval_regardless(Operation operation, const Subject& subject, Ticks start, Ticks end);

  // For counters too. Returns whether it was wanted.
  bool mark(Operation operation, const Subject& subject, const Args& args = {});
  // For what later events rely on, such as the name of a device. No pause or selection applies.
  void mark_regardless(Operation operation, const Subject& subject, const Args& args = {});

  // Such a mark, by which the program names a device, a stream or the like.
  void name_handle(Operation operation, uint64_t handle, const char* name) {
    mark_regardless(operation, Subject::text(checked(name)), {handle});
  }

  // See RecorderLink. The first returns whether the call is recorded.
  bool begin_call(const CallSpec& call, uint64_t correlation, const uint64_t* args);
  void end_call(uint64_t result);
  void mark(const CallSpec& sort, std::string_view text, const uint64_t* args);
  // For a mark that goes with its call. `quick_put` then finds it, by the address of `sort`.
  void mark_regardless(const CallSpec& sort, std::string_view text, Ticks time,
                       const uint64_t* args);
  void describe(const DeviceInfo& device);
  uint64_t launch(const KernelLaunch& kernel);
  uint64_t launch(const CopyLaunch& copy);
  void change_memory(const MemoryChange& change, Ticks began);
  void note_cause(uint64_t id, uint64_t correlation);
  void report(const KernelLaunch& kernel, const WorkTimes& times);
  void report(const CopyLaunch& copy, const WorkTimes& times);
  // No pause or selection applies.
  template <typename Record>
  bool write_device_record(const Record& record, Use use = Use::kEnd) {
    static_assert(std::has_unique_object_representations_v<Record>);
    return write_device_record(Record::kType, &record, sizeof record, use);
  }

  // Thread 0 is the calling one.
  void name_thread(ring::NameSource source, std::string_view name, uint32_t tid = 0);
  void name_thread_from_system();
  void count(Notice notice);

  // Per-thread memory for the domain's source, zeroed at first; `State::reset` is called when a
  // thread first uses it. Null if there is none to be had.
  template <typename State>
  State* source_state() {
    if (!is_attached()) return nullptr;
    Thread::SourceState& source = thread_->sources[index_of(domain_)];
    if (!source.in_use) [[unlikely]] {
      const KeepErrno keep;
      if (source.memory == nullptr) source.memory = map_zeros(sizeof(State));
      if (source.memory == nullptr) return nullptr;
      static_cast<State*>(source.memory)->reset();
      source.in_use = true;
    }
    return static_cast<State*>(source.memory);
  }

 private:
  enum class State : uint8_t { kOff, kReentered, kNoMemory, kAttached };
  using Lead = std::array<uint64_t, kMaxLeadingWords>;

  void attach();
  void announce_thread();
  void mark_variables();
  bool make_room(size_t words, Use use);
  bool wait_for_room(size_t words, Use use);
  void count_drop();
  bool refuses(std::optional<Notice> refusal);

  std::string_view with_tags(std::string_view text, Subject::Tags tags);
  uint32_t slot_for(Operation operation, const Subject& subject, bool is_judged);
  static selection::Verdict judge(Operation operation, const Subject& subject);
  uint32_t find_or_define(Operation operation, const Subject& subject, std::string_view text,
                          bool is_judged);
  uint32_t define_site(const NameCache::Key& key, const Subject& subject,
                       selection::Verdict verdict);
  void put_definition(ring::Kind kind, uint32_t slot, Operation operation, size_t bytes);

  struct Admission {
    uint32_t slot = NameCache::kMissing;
    bool is_wanted = false;
  };
  Admission admit(Operation operation, const Subject& subject, uint64_t span_id = 0);
  bool write_event(Operation operation, uint32_t slot, const Lead& lead, const Args& args);
  bool prepare_end(size_t words);
  bool write_device_record(ring::DeviceRecord type, const void* record, size_t bytes, Use use);
  template <typename Record>
  uint64_t write_launch(Operation operation, std::string_view name, const Launch& launch,
                        Record record);
  template <typename Record>
  void write_report(Operation operation, std::string_view name, const Launch& launch,
                    const WorkTimes& times, Record record);
  [[nodiscard]] std::optional<Notice> refusal_of_any_name() const;
  std::string_view symbol_of(const KernelLaunch& kernel);

  ThreadClaim thread_;
  uint32_t listeners_;
  Domain domain_;
  Stack stack_;
  State state_ = State::kOff;
};

}  // namespace furrow::recorder
