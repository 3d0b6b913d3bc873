#pragma once

#include <vector>

#include "record/python/codes.h"

namespace furrow::python {

struct PythonFrame {
  Code* code = nullptr;
  uint64_t bytecode = 0;  // where the thread runs it from
  uint64_t offset = 0;    // of the current instruction
  uint64_t object = 0;    // before 3.11, the frame itself, which its call of the loop holds
};

// The frames that one call of the evaluation loop runs: only one before 3.11.
struct Run {
  size_t begin = 0, end = 0;
  uint64_t anchor = 0;  // an address in that call's native frame. It is 0 in 3.9
};

// Both outermost first.
struct PythonStack {
  std::vector<PythonFrame> frames;
  std::vector<Run> runs;
  bool is_whole = false;
};

// What is known of a thread from one walk to the next.
struct KnownThread {
  uint64_t address = 0;  // of its PyThreadState
  uint64_t pthread = 0;
  std::vector<Extent> extents{};  // what the last walk read, and so the next one will
};

// Follows a thread's frames while the thread pushes and pops them.
class Walker {
 public:
  static constexpr size_t kMostFrames = 2048;

  Walker(Objects& objects, Codes& codes);

  // Valid until the next call. It is whole and empty if the state is no longer the thread's.
  PythonStack& walk(KnownThread& thread);

 private:
  struct Link {
    uint64_t instruction = 0;  // an address, or before 3.11 an offset
    uint64_t object = 0, globals = 0;
    uint32_t copy = 0;
    bool has_returned = false;  // or is being set up
    bool is_running = false;    // and so is not in a call to Python
    bool is_entry = false;      // the outermost of its run
    uint64_t anchor = 0;
  };

  std::string_view take(uint64_t address, uint64_t size);
  void read_links(KnownThread& thread);
  bool follow(const KnownThread& thread);
  [[nodiscard]] bool is_live() const;
  bool follow_frames(uint64_t address);
  void follow_cframes(uint64_t address);
  bool resolve(bool is_steady);
  std::optional<PythonFrame> frame_at(size_t index);
  void adopt_orphans();
  [[nodiscard]] bool is_known_call(uint64_t caller, uint64_t callee) const;

  Objects& objects_;
  const Layout& layout_;
  Codes& codes_;
  const uint64_t frame_bytes_;
  Batch batch_;
  std::vector<Extent> taken_;
  uint64_t top_ = 0;  // the innermost frame, or 0 to read which that is
  // Innermost first. Orphans are a generator that had just yielded, and what it had called.
  std::vector<Link> links_, orphans_;
  std::vector<uint64_t> link_codes_, orphan_codes_, anchors_;
  std::vector<uint64_t> calls_;  // hashes of callers and callees that were surely seen together
  PythonStack stack_;
};

}  // namespace furrow::python
