// The two binary interfaces of MPI, as data, so that one wrapper serves both.
//
// Every parameter of MPI is an integer or a pointer, and takes a whole register or word of the
// stack. So a wrapper passes words on, and needs an ABI only for those that it looks into.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace furrow::mpi {

using Word = uint64_t;
using Handle = uint64_t;

inline constexpr int kSuccess = 0;
inline constexpr int kAnyTag = -1;
inline constexpr int kThreadMultiple = 3;

struct OpenMpiStatus {
  int source;
  int tag;
  int error;
  int is_cancelled;
  size_t bytes;
};

// The word that follows the status in one of its requests, once that is complete.
inline constexpr Word kOpenMpiComplete = 1;

struct MpichStatus {
  uint32_t low_bytes;
  uint32_t high_bytes_and_cancelled;
  int source;
  int tag;
  int error;
};

// Room for either.
using AnyStatus = OpenMpiStatus;
static_assert(sizeof(AnyStatus) >= sizeof(MpichStatus));

struct Status {
  int source;
  int tag;
  int error;
  bool is_cancelled;
  uint64_t bytes;
};

struct Abi {
  // MPICH's are ints, but for files.
  [[nodiscard]] Handle handle_in(Word word) const { return word & handle_mask; }
  [[nodiscard]] Handle handle_at(const void* handles, size_t index = 0) const {
    return has_pointers ? load<uint64_t>(handles, index) : load<uint32_t>(handles, index);
  }

  [[nodiscard]] Status status_at(const void* statuses, size_t index = 0) const {
    if (has_pointers) {
      const auto status = load<OpenMpiStatus>(statuses, index);
      return {status.source, status.tag, status.error, status.is_cancelled != 0, status.bytes};
    }
    const auto status = load<MpichStatus>(statuses, index);
    return {status.source, status.tag, status.error, (status.high_bytes_and_cancelled & 1) != 0,
            uint64_t{status.high_bytes_and_cancelled} >> 1 << 32 | status.low_bytes};
  }

  template <typename Value>
  static Value load(const void* array, size_t index) {
    Value value;
    std::memcpy(&value, static_cast<const char*>(array) + index * sizeof value, sizeof value);
    return value;
  }

  const char* marker_symbol;  // a symbol that its mpi.h needs, and no other's
  bool has_pointers;
  Word handle_mask;
  int any_source;
  int proc_null;
  int root;
  Word in_place;
  Word status_ignore;
  int err_arg;  // the last of the classes for wrong arguments
  int err_truncate;
  int err_in_status;
  int cart;
  int graph;
  // Open MPI's are those of Fortran, since those of C are addresses.
  int world;
  int self;
  int comm_null;
  int no_op;
  int datatype_null;
};

inline constexpr Abi kOpenMpi = {
    .marker_symbol = "ompi_mpi_comm_world",
    .has_pointers = true,
    .handle_mask = ~Word{0},
    .any_source = -1,
    .proc_null = -2,
    .root = -4,
    .in_place = 1,
    .status_ignore = 0,
    .err_arg = 13,
    .err_truncate = 15,
    .err_in_status = 18,
    .cart = 1,
    .graph = 2,
    .world = 0,
    .self = 1,
    .comm_null = 2,
    .no_op = 14,
    .datatype_null = 0,
};

// Intel MPI, MVAPICH and Cray MPICH share it.
inline constexpr Abi kMpich = {
    .marker_symbol = "MPIR_Dup_fn",
    .has_pointers = false,
    .handle_mask = 0xffff'ffff,
    .any_source = -2,
    .proc_null = -1,
    .root = -3,
    .in_place = ~Word{0},
    .status_ignore = 1,
    .err_arg = 12,
    .err_truncate = 14,
    .err_in_status = 17,
    .cart = 2,
    .graph = 1,
    .world = 0x4400'0000,
    .self = 0x4400'0001,
    .comm_null = 0x0400'0000,
    .no_op = 0x5800'000e,
    .datatype_null = 0x0c00'0000,
};

inline constexpr Handle kMpichErrorsReturn = 0x5400'0001;

// A handle of MPICH is `storage:2 | sort of object:4 | index:26`.
constexpr bool is_mpich_builtin(Handle handle) { return handle >> 30 == 1; }
constexpr bool is_mpich_datatype(Handle handle) {
  return handle >> 30 != 0 && (handle >> 26 & 0xf) == 3;
}

}  // namespace furrow::mpi
