#include "trace/cluster/mpi.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>

#include "base/error.h"

namespace furrow::cluster {
namespace {

using namespace std::chrono_literals;

constexpr size_t kPieceBytes = 1 << 30;  // MPI counts in ints

using Status = std::array<uint64_t, 8>;  // room for either's MPI_Status

int piece_of(size_t bytes) { return static_cast<int>(std::min(bytes, kPieceBytes)); }

}  // namespace

template <typename... Arguments>
void Mpi::call(const char* function, Arguments... arguments) const {
  void* address = dlsym(library_, function);
  if (address == nullptr) throw Error("the MPI library has no {}; MPI 3.0 is needed", function);
  const int code = reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
  if (code != 0) throw Error("{} failed with error {}", function, code);
}

Mpi::Mpi(const std::vector<std::string>& libraries) {
  std::string failure;
  for (const std::string& name : libraries) {
    library_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_GLOBAL);  // for Open MPI's plug-ins
    if (library_ != nullptr) break;
    if (failure.empty()) failure = dlerror();
  }
  if (library_ == nullptr) throw Error("{}", failure);

  const auto symbol = [this](const char* name) {
    return reinterpret_cast<Handle>(dlsym(library_, name));
  };
  if (symbol("ompi_mpi_comm_world") != 0) {
    world_ = symbol("ompi_mpi_comm_world");
    byte_ = symbol("ompi_mpi_byte");
    int_ = symbol("ompi_mpi_int");
    min_ = symbol("ompi_mpi_op_min");
  } else if (symbol("MPIR_Dup_fn") != 0) {
    world_ = 0x44000000;
    byte_ = 0x4c00010d;
    int_ = 0x4c000405;
    min_ = 0x58000002;
  } else {
    throw Error("the MPI library is neither Open MPI nor of MPICH's family");
  }
}

void Mpi::start() {
  constexpr int kFunneled = 1;
  int provided = 0;
  call("MPI_Init_thread", static_cast<int*>(nullptr), static_cast<char***>(nullptr), kFunneled,
       &provided);
}

void Mpi::finish() { call("MPI_Finalize"); }

size_t Mpi::ask(const char* function) const {
  int answer = 0;
  call(function, world_, &answer);
  return static_cast<size_t>(answer);
}

int Mpi::least(int value) {
  int result = 0;
  Handle request = 0;
  call("MPI_Iallreduce", &value, &result, 1, int_, min_, world_, &request);
  const auto start = std::chrono::steady_clock::now();
  for (;;) {
    int is_done = 0;
    Status status{};
    call("MPI_Test", &request, &is_done, status.data());
    if (is_done != 0) return result;
    const auto waited = std::chrono::steady_clock::now() - start;
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 16, 2ms));
  }
}

void Mpi::broadcast(std::span<char> bytes, size_t from) {
  for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
    call("MPI_Bcast", &bytes[at], piece_of(bytes.size() - at), byte_, static_cast<int>(from),
         world_);
  }
}

std::vector<uint64_t> Mpi::all_to_all(const std::vector<uint64_t>& numbers) {
  constexpr int kEach = sizeof(uint64_t);
  std::vector<uint64_t> result(numbers.size());
  call("MPI_Alltoall", numbers.data(), kEach, byte_, result.data(), kEach, byte_, world_);
  return result;
}

void Mpi::begin(const char* function, const char* bytes, size_t count, size_t peer) {
  constexpr int kTag = 0;
  for (size_t at = 0; at < count; at += kPieceBytes) {
    call(function, bytes + at, piece_of(count - at), byte_, static_cast<int>(peer), kTag, world_,
         &requests_.emplace_back());
  }
}

void Mpi::send(std::string_view bytes, size_t to) {
  begin("MPI_Isend", bytes.data(), bytes.size(), to);
}

void Mpi::receive(std::span<char> bytes, size_t from) {
  begin("MPI_Irecv", bytes.data(), bytes.size(), from);
}

void Mpi::wait() {
  Status status{};
  for (Handle& request : requests_) call("MPI_Wait", &request, status.data());
  requests_.clear();
}

}  // namespace furrow::cluster
