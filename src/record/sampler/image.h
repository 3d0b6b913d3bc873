#pragma once

#include <memory>
#include <vector>

#include "record/sampler/outer_frames.h"
#include "record/sampler/shared.h"

namespace furrow::sampler {

// A thread's stack, and what is kept from one to the next.
struct TakenStack {
  std::vector<RawFrame> frames;  // outermost first
  bool awaits_lock = false;      // Python's
  bool has_python = false;

  unwind::Unwinder unwinder;
  const unwind::Stack* native = nullptr;  // the unwinder's
  OuterFrames outer_frames;
};

// The program that a process runs between two execs: its code, and how to take its stacks.
class Image {
 public:
  // `name` stands for the command if that can no longer be read.
  Image(Shared& shared, pid_t pid, uint64_t start_ns, std::string_view name);
  // The same image, read through another thread. /proc tells nothing through one that has ended.
  Image(const Image& earlier, pid_t tid);

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] pid_t read_through() const { return read_through_; }
  [[nodiscard]] uint32_t number() const { return number_; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] const unwind::Memory& memory() const { return memory_; }

  void map(const unwind::Region& region) { space_.map(region); }
  // Code may have been loaded, or unloaded, with no record of it.
  void doubt_maps() { are_maps_in_doubt_ = true; }
  // A thread with no event may have put other code in the place of this recent stack's.
  void check_maps(const unwind::Stack& stack);
  // After an exec that a record told of. Further ones will tell of all its code.
  void follow_records() {
    has_read_maps_ = true;
    are_maps_in_doubt_ = false;
  }
  // Ahead of its first sample, by when the process may be gone.
  void prepare() {
    if (!has_read_maps_) read_maps();
  }

  bool has_interpreter();
  void take_stack(pid_t tid, uint64_t time_ns, const unwind::Snapshot& snapshot, bool is_blocked,
                  TakenStack& taken);
  // For a thread that runs on, and whose registers are not known. Outermost first.
  void take_python_stack(pid_t tid, uint64_t now_ns, std::vector<RawFrame>& frames);

  // Not paused, and inside any range that the user asked to capture.
  bool is_recording(pid_t tid);

  // Its part of the batch, which is made at the first call.
  collector::SampleBatch::Process& entry();

  bool makes_fragile_calls = false;  // as was seen once; it is then not stopped again

 private:
  const unwind::Stack& unwind(const unwind::Snapshot& snapshot, unwind::Unwinder& unwinder);
  void read_maps();
  void look_for_interpreter();

  Shared& shared_;
  pid_t pid_;
  pid_t read_through_;
  uint32_t number_;
  uint64_t start_ns_;
  std::vector<std::string> command_;
  bool has_whole_command_;
  const CpuQuota& quota_;

  unwind::ProcessMemory memory_;
  unwind::AddressSpace space_;
  bool has_read_maps_ = false;
  bool are_maps_in_doubt_ = true;
  Chore reading_maps_;

  std::unique_ptr<python::Interpreter> interpreter_;
  uint64_t searched_version_ = ~uint64_t{0};
  uint64_t next_search_ns_ = 0;  // where no unwinding shows that code has been loaded
  std::optional<uint64_t> recorder_bias_;
};

}  // namespace furrow::sampler
