// The processes that run one command together, as under `mpirun -n 8 furrow summary`.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace furrow::cluster {

class Mpi;

// Thrown on the ranks that did nothing wrong. `leave` tells what happened.
struct FailedElsewhere : std::runtime_error {
  FailedElsewhere() : std::runtime_error("another rank failed") {}
};

struct ExitStatus {
  int status = 0;
  std::string message{};
};

// Every call that is not const is a step that all ranks take, in the same order and on the main
// thread. A rank that fails just throws, and calls `leave`; the others' next step then throws
// FailedElsewhere, so nobody is left waiting. Strings may have any size.
class RankGroup {
 public:
  // Of this process alone. It needs no MPI, and takes the same calls.
  RankGroup();
  RankGroup(const RankGroup&) = delete;
  RankGroup& operator=(const RankGroup&) = delete;
  ~RankGroup();

  // Joins the others, if a launcher has started several with the same `command`. If it has and they
  // cannot work together, returns the reason on rank 0.
  std::string join(std::string_view command);
  // Rank 0 says the message of the lowest rank that failed, and returns its status.
  int leave(ExitStatus outcome, const std::function<void(const std::string&)>& say);

  [[nodiscard]] size_t rank() const { return rank_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool is_first() const { return rank_ == 0; }
  [[nodiscard]] bool is_last() const { return rank_ + 1 == size_; }

  // Returns once all have got here without failing.
  void meet();
  // The same after `work`, but even a rank that fails in it waits for the rest: for work on
  // something that its unwinding would remove.
  void meet_after(const std::function<void()>& work);

  // Gives every rank the bytes of rank `from`.
  std::string broadcast(std::string bytes, size_t from = 0);
  // Item r goes to rank r, and item r of the result came from it. There are `size` of each.
  std::vector<std::string> all_to_all(std::vector<std::string> outgoing);
  // Gives every rank the bytes of each.
  std::vector<std::string> all_gather(std::string_view bytes);

  // Folds all ranks' results into rank 0's, along a binary tree. `merge` is given what `pack` made
  // of the ranks that directly follow those that this one holds, so order is kept. `pack` is called
  // once, after the last `merge`, and never on rank 0.
  void reduce(const std::function<std::string()>& pack,
              const std::function<void(std::string_view)>& merge);

 private:
  // The lowest rank that has failed.
  std::optional<size_t> find_failure(bool is_failing);
  void finish();

  std::unique_ptr<Mpi> mpi_;
  size_t rank_ = 0;
  size_t size_ = 1;
  std::optional<size_t> failed_;
};

}  // namespace furrow::cluster
