// The functions of mpi.api. Param and kFunctionCount are generated from it.
#pragma once

#include <span>
#include <utility>

#include "common/model/device.h"
#include "generated/mpi_api.h"
#include "inprocess/sources/mpi/abi.h"

namespace furrow::mpi {

class Call;

enum class Form : uint8_t { kBlocking, kNonBlocking, kPersistent };

// The wrapper puts a call's arguments into an array of words, and a place is an index into that.
// Place 0 holds a zero, which stands for every parameter that the function lacks.
inline constexpr uint8_t kNumberPlace = 1;  // the number of its communicator
inline constexpr uint8_t kBytesPlace = 2;   // the size of a read or write of a file
inline constexpr uint8_t kFirstPlace = 3;   // the program's own arguments

using Places = std::array<uint8_t, static_cast<size_t>(Param::kEnd)>;

constexpr Places places_of(std::initializer_list<std::pair<Param, uint8_t>> given) {
  Places places{};
  for (const auto& [param, place] : given) places[static_cast<size_t>(param)] = place;
  return places;
}

// What the generator works out for a function. It has no pointers, and so needs no relocation.
struct Layout {
  static constexpr size_t kMostRecorded = 7;

  struct alignas(4) Argument {
    uint8_t place;
    uint8_t shift;  // the high bits that are not part of it
    bool is_rank;
  };

  [[nodiscard]] bool has(Param param) const { return places[static_cast<size_t>(param)] != 0; }

  Role role;
  Detail detail;
  Form form;
  bool is_large;  // its counts have 64 bits
  Param subject;  // the parameter that has its communicator, window or file
  Places places;
  uint8_t recorded_count;
  std::array<Argument, kMostRecorded> recorded;
};

// A function of the library in use.
struct Function : Layout {
  [[nodiscard]] const char* name() const { return profiling_name + 1; }

  const char* profiling_name;
  void (*behaviour)(Call& call);
  int (*forward)(void* original, const Word* arguments);
  void* wrapper;
  void* original;  // null if the library lacks it
  CallSpec range = kBlankCall;
  CallSpec collective = kBlankCall;  // its address stands for the mark with this function's name
};

// Fills them in, once a library is found. A table that was ready from the start would be relocated
// in every traced process.
std::span<Function> describe_functions();

}  // namespace furrow::mpi
