#include "record/unwind/frame_shape.h"

#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "record/unwind/machine.h"

namespace furrow::unwind {
namespace {

using Flow = Instruction::Flow;

constexpr size_t kMostOpenPaths = 1024;

struct Path {
  uint64_t pc;
  Machine machine{};
};

Rule rule_for(const Value& value, Register target = kNoRegister) {
  if (value.base >= kRegisterCount) return {.kind = Rule::Kind::kUndefined, .target = target};
  return {value.is_loaded ? Rule::Kind::kSavedAt : Rule::Kind::kIs, value.base, target,
          static_cast<int64_t>(value.offset)};
}

std::optional<FrameRules> rules_at_return(const Machine& machine, const Value& return_address,
                                          bool has_called) {
  const Value& sp = machine[kStackPointer];
  if (sp.base >= kRegisterCount || sp.is_loaded || return_address.base >= kRegisterCount) return {};
  // A function that calls has a frame. So this path ran into the next function, after a call that
  // does not return.
  if (has_called && sp.base == kStackPointer && sp.offset <= kBytesPushedByCall) return {};
  FrameRules rules;
  for (Register number = 0; number < kRegisterCount; ++number) {
    if ((kCalleeSaved & bit_of(number)) != 0 && machine[number] != Value{number})
      rules.saved.push_back(rule_for(machine[number], number));
  }
  rules.rows = {
      {0, rule_for(sp), rule_for(return_address), 0, static_cast<uint32_t>(rules.saved.size())}};
  return rules;
}

// Finds the smallest frame with which each instruction can be reached.
class FrameMeasure {
 public:
  FrameMeasure(CodeReader& code, uint64_t start, uint64_t end)
      : code_(code), start_(start), end_(end), paths_{{start}} {}

  FrameSize at(uint64_t pc) {
    while (!paths_.empty()) {
      Path path = std::move(paths_.back());
      paths_.pop_back();
      while (visit(path) && step(path)) {
      }
    }
    const auto reached = sizes_.find(pc);
    if (reached == sizes_.end() || reached->second < 0)
      return {static_cast<uint64_t>(body_.value_or(0)), false, last_growth_};
    return {static_cast<uint64_t>(reached->second), is_exact_ && !code_.is_spent(), last_growth_};
  }

 private:
  // Negative until the function has set its frame pointer.
  static int64_t size_in(const Machine& machine) {
    if (!machine[kFramePointer].is_offset_from(kStackPointer)) return -1;
    return static_cast<int64_t>(machine[kFramePointer].offset - machine[kStackPointer].offset);
  }

  bool visit(const Path& path) {
    if (path.pc < start_ || path.pc >= end_) return false;
    const int64_t size = size_in(path.machine);
    const auto [known, is_new] = sizes_.try_emplace(path.pc, size);
    if (is_new) return true;
    if (size == known->second || size < 0) return false;
    if (known->second >= 0) {
      is_exact_ = false;
      if (size > known->second) return false;
    }
    known->second = size;
    return true;
  }

  bool step(Path& path) {
    const Instruction instruction = code_.at(path.pc);
    const bool is_direct = instruction.target.is_offset_from(kConstant);
    const int64_t size = size_in(path.machine);
    const Value sp = path.machine[kStackPointer];
    path.machine.run(instruction);
    if (!path.machine[kStackPointer].is_offset_from(kStackPointer)) {
      // The frame grows by an unknown amount, or shrinks back to where it was before. An
      // alignment before the frame pointer is set changes nothing between the two.
      path.machine[kStackPointer] = sp;
      if (size >= 0) {
        is_exact_ = false;
        // A load only puts back an earlier stack pointer.
        if (!instruction.effects[0].value.is_loaded) last_growth_ = std::max(last_growth_, path.pc);
      }
    }
    path.pc += instruction.length;
    if (size >= 0 &&
        (instruction.flow == Flow::kCall || (instruction.flow == Flow::kJump && !is_direct)))
      body_ = std::min(body_.value_or(size), size);
    switch (instruction.flow) {
      case Flow::kNext:
      case Flow::kCall: return true;
      case Flow::kBranch:
        is_exact_ &= paths_.size() < kMostOpenPaths;
        if (paths_.size() < kMostOpenPaths)
          paths_.push_back({instruction.target.offset, path.machine});
        return true;
      case Flow::kJump:
        is_exact_ &= is_direct || size < 0;  // what a switch's cases do is not seen
        path.pc = instruction.target.offset;
        return is_direct;
      default: return false;
    }
  }

  CodeReader& code_;
  uint64_t start_;
  uint64_t end_;
  std::vector<Path> paths_;
  std::unordered_map<uint64_t, int64_t> sizes_;
  std::optional<int64_t> body_;  // the smallest at a call or a switch
  bool is_exact_ = true;
  uint64_t last_growth_ = 0;
};

}  // namespace

std::optional<FrameRules> rules_from_code(CodeReader& code, uint64_t pc, bool has_called) {
  constexpr size_t kMostInstructions = 8192;
  std::deque<Path> paths{{pc}};
  std::unordered_set<uint64_t> seen;
  while (!paths.empty() && paths.size() < kMostOpenPaths && seen.size() < kMostInstructions) {
    Path path = std::move(paths.back());
    paths.pop_back();
    for (bool goes_on = true; goes_on && seen.insert(path.pc).second;) {
      Instruction instruction = code.at(path.pc);
      Value target = path.machine.value_of(instruction.target);
      if (instruction.flow == Flow::kJump && target.base == kConstant && target.is_loaded) {
        instruction = decode(kPlainReturn, 0);  // a tail call through the GOT comes to the same
        target = path.machine.value_of(instruction.target);
      }
      path.machine.run(instruction);
      path.pc += instruction.length;
      goes_on = instruction.flow == Flow::kNext;
      if (instruction.flow == Flow::kReturn) {
        if (auto rules = rules_at_return(path.machine, target, has_called)) return rules;
      } else if (instruction.flow == Flow::kCall) {
        paths.push_front(path);  // last of all, since it may not return
      } else if (instruction.flow == Flow::kJump && target.is_offset_from(kConstant)) {
        path.pc = target.offset;
        goes_on = true;
      } else if (instruction.flow == Flow::kBranch) {
        // The further way skips most on the way to the end.
        paths.push_back({std::min(path.pc, target.offset), path.machine});
        path.pc = std::max(path.pc, target.offset);
        goes_on = true;
      }
    }
  }
  return {};
}

FrameRules frame_pointer_rules() {
  return {.rows = {{0, rule_for({kFramePointer, 16}), rule_for({kFramePointer, 8, true}), 0, 1}},
          .saved = {rule_for({kFramePointer, 0, true}, kFramePointer)}};
}

FrameSize frame_size_at(CodeReader& code, uint64_t start, uint64_t end, uint64_t pc) {
  return FrameMeasure(code, start, end).at(pc);
}

}  // namespace furrow::unwind
