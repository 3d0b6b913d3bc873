#pragma once

#include <cstdint>

namespace furrow::libgomp {

// clang-format off
#define FURROW_GOMP_QUERIES(X)                  \
  X(omp_get_default_device, int())              \
  X(omp_get_max_threads, int())                 \
  X(omp_get_num_devices, int())                 \
  X(omp_get_num_places, int())                  \
  X(omp_get_num_procs, int())                   \
  X(omp_get_num_threads, int())                 \
  X(omp_get_partition_num_places, int())        \
  X(omp_get_partition_place_nums, void(int*))   \
  X(omp_get_place_num, int())                   \
  X(omp_get_place_num_procs, int(int))          \
  X(omp_get_place_proc_ids, void(int, int*))    \
  X(omp_get_thread_num, int())
// clang-format on

template <typename Function>
using Pointer = Function*;

// One copy of libgomp, and what is asked of it. An old one lacks those about devices and places.
struct Runtime {
#define FURROW_GOMP_QUERY(name, type) Pointer<type> name;
  FURROW_GOMP_QUERIES(FURROW_GOMP_QUERY)
#undef FURROW_GOMP_QUERY
};

// The code that GCC outlines from a region or a task.
using Body = void (*)(void* data);

// A call from the program to an entry point.
struct Call {
  // Every parameter is an integer or a pointer, and is passed on in its own type.
  template <typename Result = void, typename... Args>
  Result forward(Args... args) const {
    return reinterpret_cast<Result (*)(Args...)>(original)(args...);
  }

  // The return address. Null if the program ended a body with a jump to the entry point.
  [[nodiscard]] const void* site() const;
  // A jump from the end of any other function leaves the return address of its caller.
  [[nodiscard]] bool is_surely_no_jump() const;

  template <typename Kind>
  [[nodiscard]] Kind kind() const {
    return static_cast<Kind>(variant);
  }

  const Runtime* runtime;
  void* original;
  const void* return_address;
  unsigned variant;  // from the entry point's row
};

// The linker's names for where this library's code begins and ends.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], __etext[];

inline bool is_own_code(const void* address) {
  return address >= __ehdr_start && address < __etext;
}

inline const void* Call::site() const {
  return is_own_code(return_address) ? nullptr : return_address;
}

}  // namespace furrow::libgomp
