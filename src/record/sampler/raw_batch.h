// Samples whose frames are still addresses.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "record/collector/sample_batch.h"
#include "record/unwind/module.h"

namespace furrow::sampler {

// Either an address in a module, or a place that is known already.
struct RawFrame {
  static RawFrame cut() {
    static const trace::Place kCut = trace::Place::cut();
    return {.place = &kCut};
  }
  static RawFrame kernel() {
    static const trace::Place kKernel = trace::Place::kernel();
    return {.place = &kKernel};
  }

  bool operator==(const RawFrame&) const = default;

  const unwind::Module* module = nullptr;
  uint64_t address = 0;
  uint64_t function = 0;
  const trace::Place* place = nullptr;
};

struct RawBatch {
  struct Stack {
    bool operator==(const Stack&) const = default;

    uint32_t callers = 0;
    RawFrame frame;
  };

  // They count from 1.
  uint32_t stack_of(uint32_t callers, const RawFrame& frame) {
    const auto [entry, is_new] = numbers_.try_emplace({callers, frame}, stacks.size() + 1);
    if (is_new) stacks.push_back(entry->first);
    return entry->second;
  }

  uint64_t number = 1;
  std::vector<Stack> stacks;
  std::map<uint32_t, collector::SampleBatch::Process> processes;  // by number
  std::vector<collector::SampleBatch::Remark> remarks;
  std::vector<std::shared_ptr<const unwind::Module>> retired;  // no later batch has these

 private:
  struct Hash {
    size_t operator()(const Stack& stack) const {
      const RawFrame& frame = stack.frame;
      const auto source =
          reinterpret_cast<uintptr_t>(frame.module) ^ reinterpret_cast<uintptr_t>(frame.place);
      return (source + frame.address) * 0x9e3779b97f4a7c15 + stack.callers;
    }
  };

  std::unordered_map<Stack, uint32_t, Hash> numbers_;
};

}  // namespace furrow::sampler
