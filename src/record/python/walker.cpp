#include "record/python/walker.h"

#include <algorithm>

namespace furrow::python {
namespace {

constexpr int kTries = 4;
constexpr size_t kKnownCalls = 2048;
constexpr size_t kLatestFrames = 4;  // so many may come and go during one read
// From 3.12, a frame with such an owner is on the native stack, and only marks where a run starts.
constexpr uint8_t kFirstNativeOwner = 3, kLastOwner = 4;

uint64_t bytes_of_frame(const Layout& layout) {
  const auto& at = layout.frame;
  const int words = std::max({at.previous, at.code, at.globals}) + 8;
  const int instruction = at.instruction + (layout.minor >= 11 ? 8 : 4);
  return static_cast<uint64_t>(
      std::max({words, instruction, at.entry + 1, at.stack_top + 4, at.copy + 4}));
}

uint64_t hash_of_call(uint64_t caller, uint64_t callee) {
  return (caller * 31 + callee) * 0x9e3779b97f4a7c15;
}
size_t slot_of(uint64_t call) { return (call >> 32) % kKnownCalls; }

}  // namespace

Walker::Walker(Objects& objects, Codes& codes)
    : objects_(objects),
      layout_(objects.layout),
      codes_(codes),
      frame_bytes_(bytes_of_frame(layout_)),
      batch_(objects.memory),
      calls_(kKnownCalls) {}

PythonStack& Walker::walk(KnownThread& thread) {
  orphans_.clear();
  uint64_t first_instruction = 0;
  bool is_steady = true;
  for (int tries = 1;; ++tries) {
    read_links(thread);
    const uint64_t instruction = links_.empty() ? 0 : links_[0].instruction;
    if (tries == 1) first_instruction = instruction;
    is_steady = is_steady && instruction == first_instruction;
    const bool is_too_deep = links_.size() == kMostFrames;
    if (stack_.is_whole && !orphans_.empty()) adopt_orphans();
    const bool is_sound = resolve(is_steady && tries == kTries);
    if ((is_sound && (stack_.is_whole || is_too_deep)) || tries == kTries) return stack_;
    if (is_sound && orphans_.empty() && !stack_.frames.empty() &&
        stack_.frames[0].code->is_generator) {
      orphans_ = links_;
      orphan_codes_ = link_codes_;
    }
  }
}

// If the innermost frame has returned by the time that it is read, the thread is likely to be at
// that depth again soon. To start afresh would favour the functions that last.
void Walker::read_links(KnownThread& thread) {
  top_ = 0;
  for (int tries = 1; tries <= kTries; ++tries) {
    batch_.fetch(thread.extents);
    taken_.clear();
    stack_.is_whole = follow(thread);
    thread.extents.swap(taken_);
    if (!stack_.is_whole || links_.empty() || is_live()) return;
  }
}

// Whether the innermost frame runs, as far as this version tells.
bool Walker::is_live() const {
  return !links_.empty() && !links_[0].has_returned &&
         (layout_.frame.stack_top == 0 || links_[0].is_running);
}

std::string_view Walker::take(uint64_t address, uint64_t size) {
  if (!is_pointer(address)) return {};
  const std::string_view bytes = batch_.bytes({address, size});
  if (!bytes.empty()) taken_.push_back({address, size});
  return bytes;
}

// Returns whether it came to a proper end.
bool Walker::follow(const KnownThread& thread) {
  links_.clear();
  link_codes_.clear();
  const auto& at = layout_.thread;
  const std::string_view state =
      take(thread.address, std::max({at.pthread, at.frame, at.cframe}) + 8U);
  if (state.empty() || field(state, at.pthread) != thread.pthread) return true;

  uint64_t top = field(state, at.frame);
  const uint64_t cframe = field(state, at.cframe);
  if (at.frame == 0) {
    const std::string_view bytes = take(cframe, layout_.cframe.frame + 8U);
    if (bytes.empty()) return false;
    top = field(bytes, layout_.cframe.frame);
  }
  if (top_ == 0) top_ = top;
  if (!follow_frames(top_)) return false;
  // The next innermost frame is likely to be a little above this one.
  if (top_ != 0 && layout_.minor >= 11)
    taken_.push_back({top_, std::min<uint64_t>(1024, 4096 - top_ % 4096)});
  if (layout_.minor == 10 || layout_.minor == 11) follow_cframes(cframe);
  return true;
}

bool Walker::follow_frames(uint64_t address) {
  const auto& at = layout_.frame;
  uint64_t milestone = 0;  // to notice a cycle
  for (size_t step = 1; address != 0; ++step) {
    if (links_.size() == kMostFrames || step > 2 * kMostFrames) return false;
    if (address == milestone) {
      links_.resize(std::min<size_t>(links_.size(), 1));
      link_codes_.resize(links_.size());
      return false;
    }
    if ((step & (step - 1)) == 0) milestone = address;
    const std::string_view frame = take(address, frame_bytes_);
    const auto entry = field<uint8_t>(frame, at.entry);
    if (frame.empty() || (layout_.minor >= 12 && entry > kLastOwner)) return false;

    if (layout_.minor >= 12 && entry >= kFirstNativeOwner) {
      if (!links_.empty() && !links_.back().is_entry) {
        links_.back().is_entry = true;
        links_.back().anchor = address;
      }
    } else {
      Link& link = links_.emplace_back();
      uint64_t code = field(frame, at.code) & ~uint64_t{3};  // from 3.14 its low bits are tags
      if (layout_.minor >= 11) {
        link.instruction = field(frame, at.instruction);
        link.is_entry = layout_.minor == 11 && entry != 0;
        link.is_running = at.stack_top != 0 && field<int32_t>(frame, at.stack_top) < 0;
        link.copy = at.copy != 0 ? field<uint32_t>(frame, at.copy) : 0;
        link.has_returned = code == 0;
        if (link.has_returned) code = codes_.holder_of(link.instruction);
      } else {
        const auto last = static_cast<uint64_t>(std::max(0, field<int32_t>(frame, at.instruction)));
        link.instruction = layout_.minor == 10 ? 2 * last : last;
        link.object = address;
        link.globals = field(frame, at.globals);
        link.is_entry = true;
      }
      link_codes_.push_back(code);
    }
    address = field(frame, at.previous);
  }
  return links_.empty() || links_.back().is_entry;
}

// The thread may have called or returned meanwhile, so they are paired from the outermost.
void Walker::follow_cframes(uint64_t address) {
  anchors_.clear();
  while (true) {
    const std::string_view cframe = take(address, layout_.cframe.previous + 8U);
    if (cframe.empty() || anchors_.size() > kMostFrames) return;
    const uint64_t previous = field(cframe, layout_.cframe.previous);
    if (previous == 0) break;  // the root is in the thread's state
    anchors_.push_back(std::exchange(address, previous));
  }
  for (auto link = links_.rbegin(); link != links_.rend() && !anchors_.empty(); ++link) {
    if (!link->is_entry) continue;
    link->anchor = anchors_.back();
    anchors_.pop_back();
  }
}

std::optional<PythonFrame> Walker::frame_at(size_t index) {
  const Link& link = links_[index];
  Code* code = codes_.find(std::span(link_codes_).subspan(index), link.globals);
  if (!code) return {};
  PythonFrame frame = {code, code->bytecode.start, link.instruction, link.object};
  if (link.copy != 0) {
    const uint64_t copies = objects_.word(code->address + layout_.code.copies);
    frame.bytecode = objects_.word(copies + 8 + 8 * uint64_t{link.copy});
  }
  // A frame that has yet to start is one instruction before its first.
  if (layout_.minor >= 11)
    frame.offset = link.instruction + 2 == frame.bytecode ? 0 : link.instruction - frame.bytecode;
  if (frame.offset >= code->bytecode.size && !code->is_shim) return {};
  return frame;
}

bool Walker::is_known_call(uint64_t caller, uint64_t callee) const {
  const uint64_t call = hash_of_call(caller, callee);
  return calls_[slot_of(call)] == call;
}

// Only to read again would take most of a brief generator's share, and give it to its caller.
void Walker::adopt_orphans() {
  const auto caller = std::ranges::find_if(
      link_codes_, [&](uint64_t code) { return is_known_call(code, orphan_codes_.back()); });
  if (caller == link_codes_.end()) return;
  links_.erase(links_.begin(), links_.begin() + (caller - link_codes_.begin()));
  link_codes_.erase(link_codes_.begin(), caller);
  for (Link& each : orphans_) each.is_entry = false;
  links_.insert(links_.begin(), orphans_.begin(), orphans_.end());
  link_codes_.insert(link_codes_.begin(), orphan_codes_.begin(), orphan_codes_.end());
}

// Takes the frames, from the outermost, for as long as they make sense. Returns whether all did.
// `is_steady` says that the thread has stayed at one instruction through several reads.
bool Walker::resolve(bool is_steady) {
  auto& [frames, runs, is_whole] = stack_;
  frames.clear();
  runs.clear();
  codes_.expect(link_codes_);
  const bool is_sure = is_steady || is_live();
  bool is_stale = false;
  size_t left = links_.size();
  for (; left > 0; --left) {
    const Link& link = links_[left - 1];
    const std::optional<PythonFrame> frame = frame_at(left - 1);
    if (!frame) break;
    if (left < links_.size()) {
      // A frame that has returned stays in memory, and may now seem to be another function's
      // callee. To drop them all would rob short functions of their share.
      const uint64_t caller = link_codes_[left], callee = link_codes_[left - 1];
      is_stale = is_stale || link.has_returned || (links_[left].is_running && !link.is_entry) ||
                 (!is_sure && left <= kLatestFrames);
      if (is_stale && !is_known_call(caller, callee)) break;
      if (const uint64_t call = hash_of_call(caller, callee); is_sure) calls_[slot_of(call)] = call;
    }
    if (link.is_entry || runs.empty()) runs.push_back({frames.size(), frames.size(), link.anchor});
    if (frame->code->is_shim) continue;
    frames.push_back(*frame);
    ++runs.back().end;
  }
  std::erase_if(runs, [](const Run& run) { return run.begin == run.end; });
  // If only the latest frames make no sense, they have just returned, and the rest is all there is.
  if (left > 0 && (is_steady || left > kLatestFrames)) is_whole = false;
  // A generator forgets its caller as it yields.
  if (layout_.minor < 12 && !frames.empty() && frames[0].code->is_generator) is_whole = false;
  return left == 0;
}

}  // namespace furrow::python
