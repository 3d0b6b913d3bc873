// The layouts that ITT's static part, of which a process may have many copies, shares with a
// collector. Handles that a copy made before it loaded the collector are its own memory.
#pragma once

#include <pthread.h>

#include <array>
#include <cstdint>

#include "inprocess/sources/annotation/scope.h"

namespace furrow::itt {

struct Counter;

struct DomainHandle {
  int flags;  // the program's macros do nothing where this is 0
  const char* name;
  const void* wide_name;
  int spare_number;
  mutable const annotation::Scope* scope;  // a member that is left to the collector
  DomainHandle* next;
};

struct StringHandle {
  const char* text;
  const void* wide_text;
  int spare_number;
  void* spare_pointer;
  StringHandle* next;
};

enum class DataType : int { kUnknown, kU64, kS64, kU32, kS32, kU16, kS16, kFloat, kDouble };

struct CounterHandle {
  const char* name;
  const void* wide_name;
  const char* domain;
  const void* wide_domain;
  DataType type;
  Counter* counter;  // the one member for the collector that the static part zeroes
};

struct Id {
  std::array<uint64_t, 3> parts;
};

inline constexpr uint64_t kNoTimestamp = ~uint64_t{0};

using Function = void (*)();

struct FunctionInfo {
  const char* name;  // null after the last
  Function* place;
  Function initial;
  Function absent;  // what belongs in the place if the collector has no such function
  int group;
};

struct StaticPart {
  std::array<char, 8> magic;
  unsigned long major_version;
  unsigned long minor_version;
  unsigned long build;
  long is_initialized;
  long is_mutex_initialized;
  long atomic_counter;
  pthread_mutex_t mutex;
  void* library;
  void* error_handler;
  const char** library_path;
  FunctionInfo* functions;
};

}  // namespace furrow::itt
