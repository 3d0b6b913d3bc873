#pragma once

#include <vector>

#include "record/unwind/instruction.h"

namespace furrow::unwind {

// Follows instructions without running them. Its values are in terms of the registers and the
// memory as they were when it started.
class Machine {
 public:
  Machine();

  [[nodiscard]] const Value& operator[](Register number) const { return registers_[number]; }
  Value& operator[](Register number) { return registers_[number]; }

  // What an instruction's operand is now.
  [[nodiscard]] Value value_of(const Value& operand) const;
  // A call is taken to return.
  void run(const Instruction& instruction);

 private:
  struct Stored {
    Value address;
    Value value;
  };

  void store(const Value& address, const Value& value);

  std::array<Value, kRegisterCount> registers_;
  std::vector<Stored> stored_;
};

}  // namespace furrow::unwind
