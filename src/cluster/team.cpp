#include "cluster/team.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "cluster/launcher.h"
#include "cluster/mpi.h"
#include "trace/payload.h"

namespace furrow::cluster {
namespace {

// Ends the process unless it is destroyed in time. MPI_Init cannot be called off in any other way.
class Deadline {
 public:
  explicit Deadline(Rank rank)
      : watcher_([rank](const std::stop_token& stop) { watch(stop, rank); }) {}

 private:
  static void watch(const std::stop_token& stop, Rank rank) {
    constexpr const char* kVariable = "FURROW_MPI_TIMEOUT";
    const char* given = std::getenv(kVariable);
    const uint32_t asked =
        given == nullptr ? 0 : static_cast<uint32_t>(std::strtoul(given, nullptr, 10));
    const uint32_t seconds = asked != 0 ? asked : 60 + rank.of / 20;
    // Rank 0 goes first, so that its message is as a rule the only one.
    const std::chrono::seconds patience(seconds + (rank.number == 0 ? 0 : 2));
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    if (never.wait_for(lock, stop, patience, [&] { return stop.stop_requested(); })) return;
    std::fputs(fmt::format("furrow: not all {} ranks ran this command within {} s; set {}=off to "
                           "read without them, or {} to wait longer\n",
                           rank.of, seconds, kMpiVariable, kVariable)
                   .c_str(),
               stderr);
    _exit(EXIT_FAILURE);
  }

  std::jthread watcher_;
};

template <typename Value>
std::span<char> room_of(Value& value) {
  return {reinterpret_cast<char*>(&value), sizeof value};
}

}  // namespace

Team::Team() = default;
Team::~Team() = default;

std::string Team::join(std::string_view command) {
  const Launch launch = find_launch();
  const auto alone = [&](const std::string& why) { return launch.rank.number == 0 ? why : ""; };
  if (launch.libraries.empty()) return alone(launch.why_alone);
  try {
    mpi_ = std::make_unique<Mpi>(launch.libraries);
  } catch (const Error& error) {
    return alone(fmt::format("{}; load the launcher's MPI, or give its library's path in {}",
                             error.what(), kMpiVariable));
  }

  const Deadline deadline(launch.rank);
  mpi_->start();
  rank_ = mpi_->rank();
  size_ = mpi_->size();
  if (size_ == 1) {
    finish();
    return alone(fmt::format("the MPI library is not the launcher's; give that one's path in {}",
                             kMpiVariable));
  }
  // As in `srun sh -c 'furrow summary run$SLURM_PROCID'`, where each is meant to work alone.
  if (mpi_->least(broadcast(std::string(command)) == command ? 1 : 0) == 0) finish();
  return "";
}

void Team::finish() {
  mpi_->finish();
  mpi_.reset();
  rank_ = 0;
  size_ = 1;
}

int Team::leave(Verdict verdict, const std::function<void(const std::string&)>& say) {
  if (mpi_ && !failed_) failed_ = find_failure(verdict.status != 0);
  if (failed_) {
    mpi_->broadcast(room_of(verdict.status), *failed_);
    verdict.message = broadcast(std::move(verdict.message), *failed_);
  }
  // A launcher ends every rank as soon as one fails, so only the one that has spoken does.
  if (!is_first()) verdict = {};
  if (!verdict.message.empty()) say(verdict.message);
  if (mpi_) finish();
  return verdict.status;
}

std::optional<size_t> Team::find_failure(bool is_failing) {
  const auto first = static_cast<size_t>(mpi_->least(static_cast<int>(is_failing ? rank_ : size_)));
  return first < size_ ? std::optional(first) : std::nullopt;
}

void Team::meet() {
  if (!mpi_ || failed_) return;
  failed_ = find_failure(false);
  if (failed_) throw FailedElsewhere();
}

void Team::meet_after(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    if (mpi_ && !failed_) failed_ = find_failure(true);
    throw;
  }
  meet();
}

// Here and below, a meeting follows whatever may throw, which making room does too.
std::string Team::broadcast(std::string bytes, size_t from) {
  if (!mpi_) return bytes;
  uint64_t size = bytes.size();
  meet();
  mpi_->broadcast(room_of(size), from);
  bytes.resize(size);
  meet();
  mpi_->broadcast(bytes, from);
  return bytes;
}

std::vector<std::string> Team::all_to_all(std::vector<std::string> outgoing) {
  if (!mpi_) return outgoing;
  std::vector<std::string> incoming(size_);
  incoming[rank_].swap(outgoing[rank_]);
  std::vector<uint64_t> sizes(size_);
  std::ranges::transform(outgoing, sizes.begin(), &std::string::size);
  meet();
  sizes = mpi_->all_to_all(sizes);
  for (size_t from = 0; from < size_; ++from) {
    if (from != rank_) incoming[from].resize(sizes[from]);
  }
  meet();
  for (size_t step = 1; step < size_; ++step) {
    const size_t from = (rank_ + size_ - step) % size_;
    const size_t to = (rank_ + step) % size_;
    mpi_->receive(incoming[from], from);
    mpi_->send(outgoing[to], to);
  }
  mpi_->wait();
  return incoming;
}

std::vector<std::string> Team::all_gather(std::string_view bytes) {
  std::string all(trace::PayloadWriter().text(bytes).bytes());
  reduce([&] { return std::move(all); }, [&](std::string_view later) { all += later; });
  all = broadcast(std::move(all));
  std::vector<std::string> each;
  for (trace::PayloadReader in(all); !in.is_at_end();) each.emplace_back(in.text());
  return each;
}

void Team::reduce(const std::function<std::string()>& pack,
                  const std::function<void(std::string_view)>& merge) {
  for (size_t distance = 1; distance < size_; distance *= 2) {
    const bool sends = rank_ % (2 * distance) == distance;
    const bool receives = rank_ % (2 * distance) == 0 && rank_ + distance < size_;
    const auto transfer = [&](std::span<char> room) {
      meet();
      if (sends) mpi_->send({room.data(), room.size()}, rank_ - distance);
      if (receives) mpi_->receive(room, rank_ + distance);
      mpi_->wait();
    };
    std::string bytes = sends ? pack() : "";
    uint64_t size = bytes.size();
    transfer(room_of(size));
    bytes.resize(size);
    transfer(bytes);
    if (receives) merge(bytes);
  }
}

}  // namespace furrow::cluster
