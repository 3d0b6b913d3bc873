// Furrow's declarations against a library's own header. It prints those that differ.
#include "inprocess/sources/mpi/abi.h"

#include <mpi.h>

#include <cstdio>
#include <type_traits>

using namespace furrow::mpi;

#define SAME(ours, theirs) \
  if ((ours) != (theirs)) std::puts(#theirs)

int main() {
  MPI_Init(nullptr, nullptr);
#ifdef OPEN_MPI
  constexpr Abi abi = kOpenMpi;
  SAME(sizeof(OpenMpiStatus), sizeof(MPI_Status));
#else
  constexpr Abi abi = kMpich;
  SAME(sizeof(MpichStatus), sizeof(MPI_Status));
  SAME(kMpichErrorsReturn, MPI_ERRORS_RETURN);
  SAME(true, is_mpich_datatype(static_cast<uint32_t>(MPI_DOUBLE_INT)));
  SAME(false, is_mpich_datatype(MPI_DATATYPE_NULL));
#endif
  SAME(abi.has_pointers, std::is_pointer_v<MPI_Comm>);
  SAME(true, std::is_pointer_v<MPI_File>);
  SAME(kSuccess, MPI_SUCCESS);
  SAME(kAnyTag, MPI_ANY_TAG);
  SAME(kThreadMultiple, MPI_THREAD_MULTIPLE);
  SAME(abi.any_source, MPI_ANY_SOURCE);
  SAME(abi.proc_null, MPI_PROC_NULL);
  SAME(abi.root, MPI_ROOT);
  SAME(abi.in_place, reinterpret_cast<Word>(MPI_IN_PLACE));
  SAME(abi.status_ignore, reinterpret_cast<Word>(MPI_STATUS_IGNORE));
  SAME(abi.status_ignore, reinterpret_cast<Word>(MPI_STATUSES_IGNORE));
  SAME(abi.err_arg, MPI_ERR_ARG);
  SAME(abi.err_truncate, MPI_ERR_TRUNCATE);
  SAME(abi.err_in_status, MPI_ERR_IN_STATUS);
  SAME(abi.cart, MPI_CART);
  SAME(abi.graph, MPI_GRAPH);
  SAME(abi.world, MPI_Comm_c2f(MPI_COMM_WORLD));
  SAME(abi.self, MPI_Comm_c2f(MPI_COMM_SELF));
  SAME(abi.comm_null, MPI_Comm_c2f(MPI_COMM_NULL));
  SAME(abi.no_op, MPI_Op_c2f(MPI_NO_OP));
  SAME(abi.datatype_null, MPI_Type_c2f(MPI_DATATYPE_NULL));

  MPI_Status statuses[2] = {};
  statuses[1].MPI_SOURCE = 1;
  statuses[1].MPI_TAG = 2;
  statuses[1].MPI_ERROR = 3;
  MPI_Status_set_elements_x(&statuses[1], MPI_BYTE, 5'000'000'000);
  MPI_Status_set_cancelled(&statuses[1], 1);
  const Status status = abi.status_at(statuses, 1);
  SAME(true, status.source == 1 && status.tag == 2 && status.error == 3);
  SAME(true, status.is_cancelled && status.bytes == 5'000'000'000);
  return MPI_Finalize();
}
