// The MPI library of this process, and what is asked of it. All questions are local ones: a rank
// that is recorded sends nothing that it would not send anyway.
#pragma once

#include <optional>

#include "inprocess/sources/mpi/abi.h"
#include "inprocess/support/loaded_object.h"
#include "inprocess/support/mutex.h"

namespace furrow::mpi {

// clang-format off
#define FURROW_MPI_QUERIES(X)                                     \
  X(Cart_shift, Handle, int, int, int*, int*)                     \
  X(Cartdim_get, Handle, int*)                                    \
  X(Comm_get_errhandler, Handle, Handle*)                         \
  X(Comm_group, Handle, Handle*)                                  \
  X(Comm_rank, Handle, int*)                                      \
  X(Comm_remote_group, Handle, Handle*)                           \
  X(Comm_set_errhandler, Handle, Handle)                          \
  X(Comm_test_inter, Handle, int*)                                \
  X(Dist_graph_neighbors_count, Handle, int*, int*, int*)         \
  X(Errhandler_free, Handle*)                                     \
  X(Error_class, int, int*)                                       \
  X(Graph_neighbors_count, Handle, int, int*)                     \
  X(Group_free, Handle*)                                          \
  X(Group_size, Handle, int*)                                     \
  X(Group_translate_ranks, Handle, int, const int*, Handle, int*) \
  X(Query_thread, int*)                                           \
  X(Request_get_status, Handle, int*, AnyStatus*)                 \
  X(Topo_test, Handle, int*)                                      \
  X(Type_size_x, Handle, int64_t*)
// clang-format on

struct Library {
  // Before its symbols are redirected. False if it is of neither ABI.
  bool recognize(const LoadedObject& object);
  // Once MPI is initialised.
  void start();

  // 0 for what is plainly no datatype, about which MPI would raise an error.
  [[nodiscard]] uint64_t bytes_of(int64_t count, Handle datatype) const {
    int64_t size = 0;
    if (count > 0 && is_datatype(datatype)) Type_size_x(datatype, &size);
    return size > 0 ? static_cast<uint64_t>(count) * static_cast<uint64_t>(size) : 0;
  }
  [[nodiscard]] bool is_datatype(Handle handle) const {
    return abi.has_pointers ? handle != 0 && handle != datatype_null : is_mpich_datatype(handle);
  }

  // Both libraries give the same handle to many operations that are over at once.
  [[nodiscard]] bool is_shared(Handle request) const {
    return abi.has_pointers ? request == empty_request : is_mpich_builtin(request);
  }

  [[nodiscard]] int class_of(int error) const {
    if (error != kSuccess) Error_class(error, &error);
    return error;
  }
  // Whether a receive with this result has taken a message.
  [[nodiscard]] bool has_matched(int error) const {
    return error == kSuccess || class_of(error) == abi.err_truncate;
  }
  // Whether a call with this result did nothing, because of its arguments.
  [[nodiscard]] bool is_refusal(int error) const {
    return error != kSuccess && class_of(error) <= abi.err_arg;
  }

  // Empty unless the request is complete. It stays the program's. Under MPI_THREAD_MULTIPLE nothing
  // is asked, since another thread could free it meanwhile; so this one may have a Guard around it.
  [[nodiscard]] std::optional<Status> status_of(Handle request) const;
  // The same for Open MPI alone, from the request itself. Unlike a question, it makes no progress.
  [[nodiscard]] std::optional<Status> status_in(Handle request) const {
    const char* const status = reinterpret_cast<const char*>(request) + status_offset;
    if (status_offset == 0 ||
        Abi::load<Word>(status + sizeof(OpenMpiStatus), 0) != kOpenMpiComplete)
      return std::nullopt;
    return abi.status_at(status);
  }

  Abi abi;
  bool is_threaded;
  Handle world;
  Handle self;
  Handle comm_null;
  Handle no_op;
  Handle datatype_null;
  Handle empty_request;
  size_t status_offset;  // in a request of Open MPI's, or 0
  Mutex mutex;

#define FURROW_MPI_QUERY(name, ...) int (*name)(__VA_ARGS__);
  FURROW_MPI_QUERIES(FURROW_MPI_QUERY)
#undef FURROW_MPI_QUERY
  // Open MPI's only.
  using FromFortran = Handle (*)(int);
  FromFortran Comm_f2c;
  FromFortran Op_f2c;
  FromFortran Request_f2c;
  FromFortran Type_f2c;
};

inline constinit Library library{};

// Guards all that the source remembers. It locks only under MPI_THREAD_MULTIPLE. Never call the
// library meanwhile: a callback of the program may hold the library's lock and want this one.
class Guard {
 public:
  Guard() {
    if (library.is_threaded) library.mutex.lock();
  }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() {
    if (library.is_threaded) library.mutex.unlock();
  }
};

// Tells the user what the trace lacks.
[[gnu::cold]] void report_gap(std::string_view what);

}  // namespace furrow::mpi
