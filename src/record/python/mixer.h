#pragma once

#include "record/python/call_check.h"
#include "record/python/interpreter.h"

namespace furrow::python {

// Makes one stack of a thread's native frames and of the Python frames that it has a moment later.
//
// Each of the two is a fair sample, so all Python frames are kept, and the native frames that ran
// last. Where one is not known to have called the next, a frame `[cut]` stands between them.
class Mixer {
 public:
  Mixer(const unwind::Memory& memory, Codes& codes, Places& places)
      : codes_(codes), check_(memory, codes), gap_(places.hold(trace::Place::cut())) {}

  // Appends the frames, outermost first. `sample` is null if the thread has not moved since.
  void mix(std::span<const NativeFrame> native, bool is_whole, PythonStack& python,
           const unwind::Snapshot* sample, bool is_blocked, std::vector<MixedFrame>& mixed);
  [[nodiscard]] const trace::Place* gap() const { return gap_; }

 private:
  void anchor_by_order(bool from_outermost);
  [[nodiscard]] std::optional<size_t> holder_of(const Run& run) const;
  void choose(size_t end);
  bool made_the_call(bool is_exact);
  void add_chosen();
  void add(const Run& run);
  void add_gap();
  void add_rest(std::span<const Run> runs);

  Codes& codes_;
  CallCheck check_;
  const trace::Place* gap_;

  std::span<const NativeFrame> native_;
  PythonStack* python_ = nullptr;
  const unwind::Snapshot* sample_ = nullptr;
  bool is_whole_ = false, is_blocked_ = false, has_own_code_ = false;
  std::vector<MixedFrame>* mixed_ = nullptr;

  size_t next_ = 0;                // the first native frame that is not dealt with
  PythonFrame* caller_ = nullptr;  // the last Python frame that is
  bool has_loop_ = false;          // the native frame before `next_` is the one that runs `caller_`
  std::vector<MixedFrame> chosen_;
};

}  // namespace furrow::python
