#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/notices.h"
#include "model/operations.h"
#include "probe/thread.h"

namespace furrow::probe {

// What an event is named after.
class Subject {
 public:
  static Subject text(std::string_view text) { return {text, nullptr}; }
  static Subject site(const void* return_address) { return {"", return_address}; }

 private:
  friend class Recorder;
  Subject(std::string_view text, const void* site) : text_(text), site_(site) {}

  std::string_view text_;
  const void* site_;
};

using Args = std::array<uint64_t, kMaxArgs>;

// How a source records, for the length of one call from the program. It sees to attaching, pauses
// and full rings, and keeps ranges whole: an end is recorded if, and only if, its begin was.
class Recorder {
 public:
  explicit Recorder(Domain domain);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  // False if this call cannot record at all. Events may still be given, and are then counted.
  [[nodiscard]] bool is_attached() const { return state_ == State::kAttached; }

  [[nodiscard]] Ticks now() const;

  // A string from the program, made safe. Misuse is counted.
  std::string_view checked(const char* name);

  void begin(Operation operation, Subject subject, const Args& args = {});
  // Also lets `quick_begin` find the name at this address.
  void begin_and_remember(Operation operation, const char* name);
  void end();
  // A time before the thread's previous event stands for the time of that event.
  void end_at(Ticks time);

  // Returns whether the span was recorded. Only then may it be stopped.
  bool start(Operation operation, Subject subject, uint64_t id, const Args& args = {});
  void stop(uint64_t id);

  void mark(Operation operation, Subject subject, const Args& args = {});
  // For what later events rely on, such as the name of a device.
  void mark_even_if_paused(Operation operation, Subject subject, const Args& args = {});

  void name_thread(ring::NameSource source, std::string_view name);
  void name_thread_from_system();
  void count(Notice notice);

  // Per-thread memory for the domain's source, zeroed at first; `State::reset` is called when a
  // thread first uses it. Null if there is none to be had.
  template <typename State>
  State* source_state() {
    if (!is_attached()) return nullptr;
    Thread::SourceState& source = thread_->sources[index_of(domain_)];
    if (!source.in_use) [[unlikely]] {
      const ring::KeepErrno keep;
      if (source.memory == nullptr) source.memory = map_zeros(sizeof(State));
      if (source.memory == nullptr) return nullptr;
      static_cast<State*>(source.memory)->reset();
      source.in_use = true;
    }
    return static_cast<State*>(source.memory);
  }

 private:
  enum class State : uint8_t { kOff, kReentered, kNoMemory, kAttached };
  using Use = ring::Producer::Use;

  void attach();
  void announce_thread();
  bool admit();
  bool make_room(size_t words, Use use);
  bool wait_for_room(size_t words, Use use);
  void count_drop();
  uint32_t slot_for(Operation operation, Subject subject);
  uint32_t define_text(const NameCache::Key& key);
  uint32_t define_site(const NameCache::Key& key, const void* address);
  uint32_t write_event(Operation operation, Subject subject, uint64_t span_id, const Args& args);
  uint32_t write_begin(Operation operation, Subject subject, const Args& args);
  bool prepare_end(size_t words);

  ThreadClaim thread_;
  Domain domain_;
  State state_ = State::kOff;
};

}  // namespace furrow::probe
