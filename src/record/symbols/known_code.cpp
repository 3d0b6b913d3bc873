#include "record/symbols/known_code.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "common/model/amd_runtimes.h"
#include "common/model/mpi_libraries.h"
#include "common/model/opencl.h"
#include "common/model/pattern.h"

namespace furrow::symbols {
namespace {

// The patterns are as in a shell, with spaces between them. The first row that matches counts.
template <typename Value>
struct Row {
  Value value;
  std::string_view patterns;
};

// By a file's name up to ".so". Python's wheels add "-HASH" to the libraries that they bring.
constexpr auto kModules = std::to_array<Row<Family>>({
    {Family::kSystem,
     "[[]vdso] ld-linux* ld-musl* ld-2.* libc libc-2.* libc.musl* libm libm-2.* libmvec* "
     "libpthread libpthread-2.* libdl libdl-2.* librt librt-2.* libresolv* libnss_* libgcc_s* "
     "libatomic* libstdc++* libc++ libc++abi libunwind* libgfortran* libquadmath* libflang* "
     "libFortranRuntime libifcore* libimf libsvml libintlc libstd-* libjemalloc* libtcmalloc* "
     "libmimalloc* libevent[-_]* libhwloc* libnuma libffi libffi-* "
     "python python[23] python3.[0-9] python3.[0-9][0-9] python3.[0-9]*[dt] libpython3*"},
    {Family::kFurrow, "libfurrow* librocprofiler-sdk* libroctx*"},
    {Family::kMpi,
     "libmpi-* libmpi_* libmpicxx* libmpifort* libmpich* libopen-pal* libopen-rte* libmca_* "
     "mca_*_* libpmi libpmi2 libpmix* libprrte* libuc[cmpst] libuc[cmpst][-_]* libfabric* lib*-fi "
     "libpsm2* libpsm_infinipath libibverbs* libmlx[45]* librdmacm* libefa libefa-* libcxi "
     "libxpmem libhcoll libsharp_* libgloo*"},
    {Family::kOpenMp, "libgomp* libomp libomp-* libiomp*"},
    {Family::kGpu,
     "libcuda libcudart* libcupti* libnvidia-* libnccl* libhsakmt libdrm* libamdocl* libpocl* "
     "libigdrcl libze_* libomptarget*"},
    {Family::kBlas, "libopenblas* libscipy_openblas*"},
});

constexpr auto kFunctions = std::to_array<Row<Family>>({
    {Family::kSystem,
     "std::* __gnu_cxx::* __cxxabiv1::* __cxa_* __gthread_* _Unwind_* operator?new* "
     "operator?delete* _start _gfortran* _Fortran* Fortran::runtime::* __rust_* __rdl_*"},
    {Family::kFurrow, "furrow::detail::*"},
    {Family::kMpi,
     "MPI_[A-Z][a-z]* PMPI_* MPI[CDR]_* MPIDI_* ompi_* opal_progress mca_btl_* mca_pml_* "
     "mca_coll_* gloo::* c10d::*"},
    {Family::kOpenMp, "GOMP_* gomp_* __kmp_* __kmpc_*"},
    {Family::kGpu,
     "__cudart* libcudart_static_* cuda*Synchronize cudaMemcpy cudaMemcpyAsync cudaLaunchKernel "
     "cudaMalloc cudaFree"},
});

// In C++, a program may have such namespaces of its own.
constexpr auto kRustFunctions = std::to_array<Row<Family>>({
    {Family::kSystem, "std::* core::* alloc::* hashbrown::* __rustc::* parking_lot*::*"},
});

constexpr auto kPurposes = std::to_array<Row<Purpose>>({
    {Purpose::kRelay, "syscall"},
    {Purpose::kWork,
     "memcpy memmove memset __mem* process_vm_* MPI_File_* MPI_Reduce_local ompi_op_* "
     "opal_convertor_*pack opal_generic_simple_*pack* MPIR_Reduce_local MPIR_Typerep_*pack "
     "__kmp_fork_call"},
    {Purpose::kLock,
     "pthread_mutex_*lock pthread_rwlock_*lock mtx_*lock __lll_*lock_wait* flock lockf* fcntl* "
     "std::sys::*::Mutex::lock* std::sys::*::RwLock::*_contended parking_lot::raw_* "
     "GOMP_critical_*start GOMP_atomic_start gomp_mutex_lock_slow omp_set_lock* "
     "omp_set_nest_lock* __kmpc_critical* __kmpc_set_*lock"},
    {Purpose::kPeers,
     "pthread_cond_*wait pthread_*join* pthread_barrier_wait pthread_once sem_*wait cnd_*wait "
     "thrd_join __new_sem_wait_slow*"},  // sem_wait jumps there, and leaves no frame
    {Purpose::kPoll, "sched_yield pthread_yield thrd_yield pthread_spin_lock"},
    {Purpose::kPoll,
     "MPI_Wait* MPI_Test MPI_Testa* MPI_Testsome MPI_*[Pp]robe MPI_Recv MPI_Mrecv MPI_Send "
     "MPI_[RS]send MPI_Sendrecv* MPI_Barrier MPI_Bcast MPI_Reduce MPI_Reduce_scatter* MPI_Scan "
     "MPI_Exscan MPI_All[grt]* MPI_Gather* MPI_Scatter* MPI_Neighbor_* MPI_Comm_split* "
     "MPI_Comm_dup MPI_Comm_create MPI_Cart_create MPI_Finalize MPI_Win_fence MPI_Win_wait "
     "MPI_Win_start MPI_Win_complete MPI_Win_*lock* MPI_Win_flush* opal_progress "
     "ompi_request_default_wait* ompi_sync_wait_mt MPIDI_CH3I_Progress MPIR_Wait* "
     "ucp_worker_progress"},
    {Purpose::kPoll,
     "GOMP_barrier* gomp_*barrier_wait* GOMP_taskwait GOMP_ordered_start GOMP_doacross_wait "
     "__kmpc_barrier __kmpc_cancel_barrier __kmpc_fork_call __kmpc_omp_taskwait __kmpc_ordered "
     "__kmpc_reduce* __kmpc_end_reduce __kmp_*barrier* __kmp_wait_* "
     "blas_thread_server exec_blas_async_wait"},
    {Purpose::kDevice,
     "cu*Synchronize* hip*Synchronize* hsa_signal_wait_* hsa_amd_signal_wait_* hsaKmtWaitOn* "
     "clFinish clWaitForEvents ze*Synchronize"},
});

template <typename Value, size_t kCount>
Value look_up(const std::array<Row<Value>, kCount>& rows, std::string_view name) {
  for (auto [value, patterns] : rows) {
    while (!patterns.empty()) {
      const std::string_view each = patterns.substr(0, patterns.find(' '));
      if (pattern::matches(each, name)) return value;
      patterns.remove_prefix(std::min(patterns.size(), each.size() + 1));
    }
  }
  return {};
}

std::string_view stem_of(std::string_view file) { return file.substr(0, file.rfind(".so")); }

bool has_part(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

Family family_of_module(std::string_view path) {
  if (has_part(path, "/lib-dynload/")) return Family::kSystem;  // of Python's standard library
  const std::string_view stem = stem_of(path.substr(path.rfind('/') + 1));
  for (const mpi::KnownLibrary& library : mpi::kKnownLibraries) {
    if (stem == stem_of(library.soname)) return Family::kMpi;
  }
  for (const std::string_view start : std::to_array<std::string_view>(
           {kHsaLibrary, kHipLibrary, kRcclLibrary, opencl::kLoaderLibrary})) {
    if (stem.starts_with(start)) return Family::kGpu;
  }
  return look_up(kModules, stem);
}

Family family_of_function(std::string_view name, bool is_rusts) {
  if (!is_rusts) return look_up(kFunctions, name);
  if (name.starts_with('<')) name.remove_prefix(1);  // as in <Type as Trait>::method
  return look_up(kRustFunctions, name);
}

Family family_of_source(std::string_view path) {
  const bool is_compilers =
      has_part(path, "/include/") && (has_part(path, "/lib/gcc/") || has_part(path, "/lib/clang/"));
  const bool is_system = is_compilers || has_part(path, "/include/c++/") ||
                         path.starts_with("/rustc/") || path.starts_with("/rust/deps/") ||
                         (path.starts_with("/usr/include/") && has_part(path, "/bits/"));
  return is_system ? Family::kSystem : Family::kNone;
}

Purpose purpose_of(std::string_view function) {
  if (function.starts_with("PMPI_")) function.remove_prefix(1);
  if (!function.starts_with('<')) return look_up(kPurposes, function.substr(0, function.find('<')));
  return look_up(kPurposes, replaced(function.substr(1), ">::", "::"));  // Rust's <Type>::method
}

}  // namespace furrow::symbols
