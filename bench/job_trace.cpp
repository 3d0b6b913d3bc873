// job_trace FOLDER RANKS STEPS writes the trace of a job as `srun furrow record` leaves it: a
// stream for each rank, and a drifting clock for each node. Each step computes, trades halos with
// two neighbours and reduces. Durations are random, as real ones are, so they do not compress away.
#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>
#include <random>
#include <string>

#include "base/error.h"
#include "base/parallel.h"
#include "common/model/mpi.h"
#include "trace/write/builder.h"

namespace {

using namespace furrow;
using namespace furrow::trace;
using Name = Track::Name;

constexpr uint32_t kRanksPerNode = 128;
constexpr uint64_t kStepNs = 10'000'000;
constexpr uint64_t kStepsPerClockPoint = 50;

const StoredOperation kSendrecv(Domain::kMpi, Shape::kRange, "MPI_Sendrecv", "", Role::kMpiCall,
                                Detail::kPointToPoint);
const StoredOperation kAllreduce(Domain::kMpi, Shape::kRange, "MPI_Allreduce", "", Role::kMpiCall,
                                 Detail::kAllReduce);
const StoredOperation kSend(Domain::kMpi, Shape::kMark, "send", mpi::kSend.args, Role::kSend);
const StoredOperation kReceive(Domain::kMpi, Shape::kMark, "receive", mpi::kReceive.args,
                               Role::kReceive);
const StoredOperation kCollective(Domain::kMpi, Shape::kMark, "collective", mpi::kCollective.args,
                                  Role::kCollective, Detail::kAllReduce);

// Ticks are the true time. Nodes' clocks are a second apart, and differ in rate by a millionth.
uint64_t clock_of(uint64_t node, Ticks time) {
  return (node + 1) * 1'000'000'000 + time + time / 1'000'000 * node;
}

class RankWriter {
 public:
  RankWriter(Builder& builder, Rank rank)
      : writer_(
            builder.process(1000 + rank.number, {"./stencil"}, 0, rank).thread(1000 + rank.number)),
        rank_(rank),
        random_(rank.number) {
    writer_.set_name("stencil");
    for (int at = 0; at < 16; ++at)
      phases_.emplace_back(operation("roctxRangePushA"), fmt::format("phase {}", at));
  }

  // 20 ranges and 5 marks.
  void write_step(uint64_t step) {
    Ticks now = step * kStepNs;
    writer_.begin(step_, now, {});
    for (Name& phase : phases_) {
      writer_.begin(phase, now += 100 + random_() % 50, {});
      writer_.end(phase.stack(), now += 400'000 + random_() % 40'000);
    }
    for (const uint64_t side : {0U, 1U}) {
      const uint64_t distance = side == 0 ? 1 : rank_.of - 1;
      const auto args = [&](uint64_t peer) {
        return std::array{8192UL, peer % rank_.of, side, 0UL, step};
      };
      writer_.begin(sendrecv_, now += 100 + random_() % 50, {});
      writer_.mark(send_, now, args(rank_.number + distance).data());
      now = step * kStepNs + 8'000'000 + side * 500'000 + random_() % 10'000;
      writer_.mark(receive_, now, args(rank_.number + rank_.of - distance).data());
      writer_.end(sendrecv_.stack(), now);
    }
    writer_.begin(allreduce_, now + 100 + random_() % 50, {});
    now = step * kStepNs + 9'000'000 + random_() % 10'000;
    writer_.mark(collective_, now,
                 std::array{8UL, 8UL, ~0UL, 0UL, step, uint64_t{rank_.of}}.data());
    writer_.end(allreduce_.stack(), now);
    writer_.end(step_.stack(), now + 100 + random_() % 50);
  }

  void flush() { writer_.flush(); }

 private:
  Track& writer_;
  Rank rank_;
  std::minstd_rand random_;
  std::vector<Name> phases_;
  Name step_{operation("roctxRangePushA"), "step"};
  Name sendrecv_{kSendrecv, "MPI_Sendrecv"};
  Name allreduce_{kAllreduce, "MPI_Allreduce"};
  Name send_{kSend, "send"};
  Name receive_{kReceive, "receive"};
  Name collective_{kCollective, "collective: MPI_Allreduce"};
};

void write_rank(const std::filesystem::path& folder, Rank rank, uint64_t steps) {
  const uint64_t node = rank.number / kRanksPerNode;
  StreamWriter stream(File::open(folder / fmt::format("rank-{:06}.stream", rank.number),
                                 O_WRONLY | O_CREAT | O_TRUNC));
  stream.run({"./stencil"}, fmt::format("node{}", node), 0, 0);
  stream.membership({.job = 1, .rank = rank, .clock = node + 1, .clock_ns = clock_of(node, 0)});
  Builder builder(stream);
  RankWriter writer(builder, rank);
  for (uint64_t step = 0; step < steps; ++step) {
    writer.write_step(step);
    if (step % kStepsPerClockPoint != 0 && step + 1 != steps) continue;
    const Ticks now = (step + 1) * kStepNs;
    writer.flush();
    stream.clock({0, clock_of(node, 0)}, {now, clock_of(node, now)});
    if (node != 0 && rank.number % kRanksPerNode == 0)
      stream.exchange(
          {1, clock_of(node, now - 40'000), clock_of(0, now - 20'000), clock_of(node, now)});
  }
  builder.finish({Outcome::Kind::kExited, 0}, steps * kStepNs);
  if (stream.error() != 0)
    throw Error("cannot write {}: {}", folder.string(), reason(stream.error()));
}

}  // namespace

int main(int count, char** words) try {
  if (count != 4) throw Error("usage: job_trace FOLDER RANKS STEPS");
  const auto ranks = static_cast<uint32_t>(std::stoul(words[2]));
  std::filesystem::create_directories(words[1]);
  work_in_order(ranks, [&](size_t rank) -> InTurn {
    write_rank(words[1], {static_cast<uint32_t>(rank), ranks}, std::stoull(words[3]));
    return [] {};
  });
} catch (const std::exception& error) {
  std::fputs(fmt::format("{}\n", error.what()).c_str(), stderr);
  return 1;
}
