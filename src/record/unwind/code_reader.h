#pragma once

#include <string>

#include "record/unwind/address_space.h"
#include "record/unwind/instruction.h"

namespace furrow::unwind {

// A process's instructions. One sample may read only so many, and after them all are kStop.
class CodeReader {
 public:
  explicit CodeReader(AddressSpace& space) : space_(space) {}

  void begin_sample() {
    left_ = kMostInstructions;
    window_.clear();
  }
  // Then what has been concluded from the code is not worth keeping.
  [[nodiscard]] bool is_spent() const { return left_ <= 0; }

  Instruction at(uint64_t address) {
    if (--left_ <= 0) return {.flow = Instruction::Flow::kStop};
    if (address - start_ >= window_.size() ||
        window_.size() - (address - start_) < kLongestInstruction) {
      left_ -= kCostOfRead;
      start_ = address;
      window_ = space_.code_at(address, kWindowBytes);
    }
    return decode(std::string_view(window_).substr(address - start_), address);
  }

 private:
  static constexpr int kMostInstructions = 100'000;
  static constexpr int kCostOfRead = 20;
  static constexpr size_t kWindowBytes = 2048;

  AddressSpace& space_;
  int left_ = kMostInstructions;
  uint64_t start_ = 0;
  std::string window_;
};

}  // namespace furrow::unwind
