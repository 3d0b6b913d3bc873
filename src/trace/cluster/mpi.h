// The few calls of MPI that Furrow makes, on Open MPI's ABI or MPICH's, found at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::cluster {

// All are on MPI_COMM_WORLD, where MPI's own failures end the job.
class Mpi {
 public:
  // Loads the first of these that is there. Throws an Error if none is, or if its ABI is unknown.
  explicit Mpi(const std::vector<std::string>& libraries);

  void start();
  void finish();

  [[nodiscard]] size_t rank() const { return ask("MPI_Comm_rank"); }
  [[nodiscard]] size_t size() const { return ask("MPI_Comm_size"); }

  // The least of all ranks' values. It sleeps while it waits, as one rank may take far longer.
  int least(int value);
  void broadcast(std::span<char> bytes, size_t from);
  // Item r of the result is what rank r had for this one.
  std::vector<uint64_t> all_to_all(const std::vector<uint64_t>& numbers);

  // These two only begin. The bytes must stay until `wait` returns.
  void send(std::string_view bytes, size_t to);
  void receive(std::span<char> bytes, size_t from);
  void wait();

 private:
  // A pointer in Open MPI and an int in MPICH. Either is passed, and stored, in one word.
  using Handle = uintptr_t;

  template <typename... Arguments>
  void call(const char* function, Arguments... arguments) const;
  [[nodiscard]] size_t ask(const char* function) const;
  void begin(const char* function, const char* bytes, size_t count, size_t peer);

  void* library_ = nullptr;
  Handle world_ = 0;
  Handle byte_ = 0;
  Handle int_ = 0;
  Handle min_ = 0;
  std::vector<Handle> requests_;
};

}  // namespace furrow::cluster
