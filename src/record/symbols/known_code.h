// What is known of common libraries and their functions, by their names.
#pragma once

#include <cstdint>
#include <string_view>

#include "trace/format/place.h"

namespace furrow::symbols {

enum class Family : uint8_t { kNone, kSystem, kFurrow, kMpi, kOpenMp, kGpu, kBlas };

constexpr trace::Layer layer_of(Family family) {
  if (family == Family::kNone || family == Family::kBlas) return trace::Layer::kProgram;
  return family == Family::kSystem ? trace::Layer::kSystem : trace::Layer::kRuntime;
}

// What a thread that is inside a function does there.
enum class Purpose : uint8_t {
  kUnknown,
  kLock,    // it takes a lock
  kPeers,   // it sleeps until another thread wakes it
  kPoll,    // it waits for other threads or ranks, and may keep its CPU meanwhile
  kDevice,  // the same, for a GPU
  kWork,    // it copies, reduces or does I/O, even if its caller waits
  kRelay,   // it makes whatever system call its caller asks for
};

Family family_of_module(std::string_view path);
// For a function in a module of the program's, into which it was linked, instantiated or inlined.
Family family_of_function(std::string_view name, bool is_rusts);
Family family_of_source(std::string_view path);

Purpose purpose_of(std::string_view function);

}  // namespace furrow::symbols
