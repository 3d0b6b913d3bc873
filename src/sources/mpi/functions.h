// The functions of mpi.api.
#pragma once

#include <span>

#include "model/device.h"
#include "probe/system.h"
#include "sources/mpi/abi.h"
#include "sources/mpi/parameters.h"

namespace furrow::mpi {

class Call;

enum class Form : uint8_t { kBlocking, kNonBlocking, kPersistent };

// A call's words are a 0, for the parameters that its function lacks; two that are worked out; and
// then the program's own.
inline constexpr uint8_t kNumberPlace = 1;  // of its communicator
inline constexpr uint8_t kBytesPlace = 2;
inline constexpr uint8_t kFirstPlace = 3;

// A line of the table.
struct Row {
  [[nodiscard]] const char* name() const { return profiling_name + 1; }

  const char* profiling_name;
  const char* parameters;
  void (*behaviour)(Call& call);
  int (*forward)(void* original, const Word* arguments);
  Form form;
  bool is_large;
};

// A function of the library in use, laid out for its calls.
struct Function {
  static constexpr size_t kMostShown = 7;

  struct alignas(4) Argument {
    uint8_t place;
    uint8_t shift;  // the high bits that are not part of it
    bool is_rank;
  };

  void describe(const Row& of);
  [[nodiscard]] bool has(Role role) const { return places[static_cast<size_t>(role)] != 0; }

  Row row;
  void* original;  // null if the library lacks it
  CallSpec range;
  Role subject;  // the parameter that has its communicator, window or file
  std::array<uint8_t, static_cast<size_t>(Role::kEnd)> places;
  std::array<Argument, kMostShown> shown;
  CallSpec collective;  // a copy, whose address stands for the mark with this function's name
  probe::FixedText<96> shown_names;
};

// All three are in the same order.
Row row_of(size_t index);
std::span<Function> functions();
void* entrance_of(size_t index);

}  // namespace furrow::mpi
