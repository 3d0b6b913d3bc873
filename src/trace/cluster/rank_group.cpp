#include "trace/cluster/rank_group.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <thread>

#include "base/error.h"
#include "base/packing.h"
#include "common/model/mpi_libraries.h"
#include "common/model/rank.h"
#include "trace/cluster/mpi.h"
#include "trace/format/format.h"

namespace furrow::cluster {
namespace {

using trace::room_of;

constexpr const char* kMpiVariable = "FURROW_MPI";

// A variable by which a launcher offers MPI, and the libraries that can take the offer.
struct Offer {
  const char* variable;
  std::vector<std::string> libraries;
};

std::vector<std::string> sonames(bool of_open_mpi) {
  std::vector<std::string> names;
  for (const mpi::KnownLibrary& known : mpi::kKnownLibraries) {
    if (known.is_open_mpi == of_open_mpi) names.emplace_back(known.soname);
  }
  return names;
}

Offer find_offer() {
  for (const Offer& offer :
       {Offer{"OMPI_COMM_WORLD_RANK", sonames(true)}, Offer{"PMI_RANK", sonames(false)},
        Offer{"PMIX_RANK", sonames(true)}}) {
    if (!text_in_variable(offer.variable).empty()) return offer;
  }
  return {};
}

// If the parent is the rank, then the other ranks may never run Furrow, and MPI_Init would wait for
// them. A launcher's daemon does not have the variables that it sets, or cannot be looked into.
bool is_inherited(const char* variable) {
  const std::string parent = fmt::format("/proc/{}/", getppid());
  std::string name;
  std::getline(std::ifstream(parent + "comm"), name);
  if (name.starts_with("hydra_")) return false;  // srun may have given it a rank of its own

  std::ifstream file(parent + "environ");
  const std::string ours = fmt::format("{}={}", variable, text_in_variable(variable));
  for (std::string setting; std::getline(file, setting, '\0');) {
    if (setting == ours) return true;
  }
  return false;
}

struct Launch {
  Rank rank;
  std::vector<std::string> libraries;  // of MPI, to be tried in turn; none if it is to work alone
  std::string why_alone;               // empty where nobody would expect otherwise
};

// Tells from the environment whether this process is one of several that share a command.
Launch find_launch() {
  const Rank rank = rank_in_environment();
  const std::string_view chosen = text_in_variable(kMpiVariable);
  if (!rank.is_known() || rank.of < 2 || chosen == "off") return {rank, {}, ""};
  if (!chosen.empty() && chosen != "on") return {rank, {std::string(chosen)}, ""};

  const Offer offer = find_offer();
  if (offer.libraries.empty()) {
    return {rank, {}, "the launcher offers no MPI; use mpirun, or srun with --mpi=pmix or pmi2"};
  }
  const bool has_other_programs = text_in_variable("OMPI_NUM_APP_CTX") > "1";
  if (chosen.empty() && (has_other_programs || is_inherited(offer.variable))) {
    return {rank,
            {},
            fmt::format("the launcher started another program; if every rank runs this command, "
                        "set {}=on",
                        kMpiVariable)};
  }
  return {rank, offer.libraries, ""};
}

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

}  // namespace

RankGroup::RankGroup() = default;
RankGroup::~RankGroup() = default;

std::string RankGroup::join(std::string_view command) {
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

void RankGroup::finish() {
  mpi_->finish();
  mpi_.reset();
  rank_ = 0;
  size_ = 1;
}

int RankGroup::leave(ExitStatus outcome, const std::function<void(const std::string&)>& say) {
  if (mpi_ && !failed_) failed_ = find_failure(outcome.status != 0);
  if (failed_) {
    mpi_->broadcast(room_of(outcome.status), *failed_);
    outcome.message = broadcast(std::move(outcome.message), *failed_);
  }
  // A launcher ends every rank as soon as one fails, so only the one that has spoken does.
  if (!is_first()) outcome = {};
  if (!outcome.message.empty()) say(outcome.message);
  if (mpi_) finish();
  return outcome.status;
}

std::optional<size_t> RankGroup::find_failure(bool is_failing) {
  const auto first = static_cast<size_t>(mpi_->least(static_cast<int>(is_failing ? rank_ : size_)));
  return first < size_ ? std::optional(first) : std::nullopt;
}

void RankGroup::meet() {
  if (!mpi_ || failed_) return;
  failed_ = find_failure(false);
  if (failed_) throw FailedElsewhere();
}

void RankGroup::meet_after(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    if (mpi_ && !failed_) failed_ = find_failure(true);
    throw;
  }
  meet();
}

// Here and below, a meeting follows whatever may throw, which making room does too.
std::string RankGroup::broadcast(std::string bytes, size_t from) {
  if (!mpi_) return bytes;
  uint64_t size = bytes.size();
  meet();
  mpi_->broadcast(room_of(size), from);
  bytes.resize(size);
  meet();
  mpi_->broadcast(bytes, from);
  return bytes;
}

std::vector<std::string> RankGroup::all_to_all(std::vector<std::string> outgoing) {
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

std::vector<std::string> RankGroup::all_gather(std::string_view bytes) {
  std::vector<std::string> each = {std::string(bytes)};
  reduce([&] { return pack(each); },
         [&](std::string_view packed) {
           std::vector<std::string> later;
           unpack(packed, later);
           std::ranges::move(later, std::back_inserter(each));
         });
  unpack(broadcast(is_first() ? pack(each) : ""), each);
  return each;
}

void RankGroup::reduce(const std::function<std::string()>& pack,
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
