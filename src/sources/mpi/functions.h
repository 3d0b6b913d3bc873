// The functions of mpi.api.
#pragma once

#include <span>

#include "model/device.h"
#include "sources/mpi/abi.h"
#include "sources/mpi/parameters.h"

namespace furrow::mpi {

class Call;

enum class Form : uint8_t { kBlocking, kNonBlocking, kPersistent };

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

  struct Argument {
    Shown shown;
    uint8_t place;
  };

  void describe(const Row& of, void* original_code);
  [[nodiscard]] bool has(Role role) const { return places[static_cast<size_t>(role)] != 0; }

  Row row;
  void* original;  // null if the library lacks it
  CallSpec range;
  Role subject;  // the parameter that has its communicator, window or file
  std::array<uint8_t, static_cast<size_t>(Role::kEnd)> places;  // among its parameters, from 1
  std::array<Argument, kMostShown> shown;
  CallSpec collective;  // a copy, whose address stands for the mark with this function's name
  std::array<char, 96> shown_names;
};

// All three are in the same order.
std::span<const Row> rows();
std::span<Function> functions();
void* entrance_of(size_t index);

}  // namespace furrow::mpi
