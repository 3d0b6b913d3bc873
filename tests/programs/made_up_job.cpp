// made_up_job FOLDER SEED writes the trace of a job of 6 ranks, with all that makes merging hard:
// clocks that only messages align, ranks that share a stream, a rank in two streams, a process with
// none, sums that round, more tags than are listed, and ranges that never end.
#include <fcntl.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <random>
#include <string>

#include "common/model/mpi.h"
#include "trace/write/builder.h"

namespace {

using namespace furrow;
using namespace furrow::trace;
using namespace std::string_literals;

constexpr uint32_t kRanks = 6;
constexpr uint64_t kSteps = 60;
constexpr Ticks kStepNs = 1'000'000;

const StoredOperation& kPush = StoredOperation::of(operation("nvtxRangePush"));
const StoredOperation& kStart = StoredOperation::of(operation("nvtxRangeStart"));
const StoredOperation kSample(Domain::kNvtx, Shape::kCounter, "sample", "r value",
                              Role::kAnnotation);
const StoredOperation kCall(Domain::kMpi, Shape::kRange, "MPI_Sendrecv", "", Role::kMpiCall,
                            Detail::kPointToPoint);
const StoredOperation kSend(Domain::kMpi, Shape::kMark, "send", mpi::kMessageArgs, Role::kSend);
const StoredOperation kReceive(Domain::kMpi, Shape::kMark, "receive", mpi::kMessageArgs,
                               Role::kReceive);
const StoredOperation kKernel(Domain::kKernel, Shape::kRange, "kernel", "", Role::kKernel);

class Script {
 public:
  Script(Track& track, std::mt19937_64& random) : track_(track), random_(random) {}
  ~Script() { track_.flush(); }

  void begin(const StoredOperation& operation, const std::string& text) {
    track_.begin(operation, text, tick());
  }
  void end(const StoredOperation& operation) { track_.end(operation.domain, tick()); }
  void leaf(const StoredOperation& operation, const std::string& text) {
    begin(operation, text);
    end(operation);
  }
  void mark(const StoredOperation& operation, const std::string& text, const Track::Values& args) {
    track_.mark(operation, text, tick(), args);
  }
  void start(uint64_t id) { track_.start(track_.name(kStart, "in flight"), tick(), id, {}); }
  void stop(uint64_t id) { track_.stop(kStart.domain, tick(), id); }
  void reach_step(uint64_t step) {
    if (step % 16 == 0) track_.flush();
    reach(step * kStepNs);
  }
  void reach(Ticks time) { now_ = std::max(now_, time); }

 private:
  Ticks tick() { return now_ += 1 + random_() % 20'000; }

  Track& track_;
  std::mt19937_64& random_;
  Ticks now_ = 0;
};

void run_thread(Script script, uint32_t rank, uint64_t first_step, std::mt19937_64& random) {
  script.reach_step(first_step);
  script.begin(kPush, "main");
  for (uint64_t step = first_step; step < first_step + kSteps; ++step) {
    script.reach_step(step);
    script.begin(kPush, "step");
    script.start(step + 1);
    for (uint32_t turn = 0; turn <= rank; ++turn) script.leaf(kPush, "force");
    if (step % 20 == 0) script.leaf(kPush, "tagged\0category\0c"s + std::to_string(random() % 24));
    if (step == 7 && rank % 4 == 1) script.leaf(kPush, "write, \"rarely\"");
    // The large ones cancel, which leaves what rounding did to the small ones.
    double value = static_cast<double>(random() % 1'000'000) / 7;
    if (step == 0 && (rank == 3 || rank == 5)) value = std::ldexp(rank == 3 ? 1 : -1, 70);
    if (first_step == 0) script.mark(kSample, "energy", {std::bit_cast<uint64_t>(value)});
    script.begin(kCall, "MPI_Sendrecv");
    script.mark(kSend, "send", {64, (rank + 1) % kRanks, 0, 0, step});
    script.mark(kSend, "send", {64, (rank + kRanks - 1) % kRanks, 1, 0, step});
    script.reach(step * kStepNs + kStepNs / 2);
    script.mark(kReceive, "receive", {64, (rank + kRanks - 1) % kRanks, 0, 0, step});
    script.mark(kReceive, "receive", {64, (rank + 1) % kRanks, 1, 0, step});
    script.end(kCall);
    if (step != rank) script.stop(step + 1);
    script.end(kPush);
  }
  script.stop(1'000'000);  // never started
  if (rank % 3 != 0) script.end(kPush);
}

void run_queue(Script script, uint64_t first_step) {
  for (uint64_t step = first_step; step < first_step + kSteps; ++step) {
    script.reach_step(step);
    script.leaf(kKernel, "pairs\0range\0force"s);
    script.leaf(kKernel, step % 2 == 0 ? "clear\0range\0force"s : "clear\0range\0step"s);
    if (step % 10 == 0) script.leaf(kKernel, "clear");
  }
}

void write_stream(const std::filesystem::path& path, const std::vector<uint32_t>& ranks,
                  uint64_t first_step, uint64_t origin_ns, std::mt19937_64& random) {
  const Ticks end = (first_step + kSteps + 10) * kStepNs;
  StreamWriter stream(File::open(path, O_WRONLY | O_CREAT | O_TRUNC));
  stream.run({"mpirun", "./md"}, "node", 0, 0);
  stream.membership(
      {.clock = origin_ns, .clock_ns = origin_ns, .unix_time_ns = 100'000 + random() % 100'000});
  for (Ticks now = kStepNs; now <= end; now += kStepNs) {
    stream.clock({0, origin_ns}, {now, origin_ns + now + random() % 1000});
  }
  Builder builder(stream);
  for (uint32_t at = 1; at <= ranks.size(); ++at) {
    const uint32_t rank = ranks[at - 1];
    ProcessBuilder& process =
        builder.process(100 + at, {"./md"}, first_step * kStepNs, {rank, kRanks});
    Track& thread = process.thread(100 + at);
    thread.set_name("md");
    run_thread({thread, random}, rank, first_step, random);
    Track queue(builder, process.origin(), {TrackKind::kQueue, 0, 1});
    queue.set_name("queue 1");
    run_queue({queue, random}, first_step);
    process.end(end - 5 * kStepNs - 1);
  }
  if (ranks.empty())
    Script(builder.process(99, {"mpirun"}, 0).thread(99), random).leaf(kPush, "step");
  builder.finish({Outcome::Kind::kExited, 0}, end);
}

}  // namespace

int main(int /*count*/, char** words) {
  const std::filesystem::path folder = words[1];
  std::mt19937_64 random(std::stoull(words[2]));
  create_directories(folder);
  const std::vector<std::vector<uint32_t>> streams = {{}, {3, 0}, {1}, {2}, {4}, {5}};
  const auto new_origin_ns = [&] { return 1'000'000 * (1 + random() % 1000); };
  const uint64_t first_node = new_origin_ns();  // also of the streams that have no matched message
  for (size_t at = 0; at < streams.size(); ++at) {
    write_stream(folder / fmt::format("{}.stream", at), streams[at], 0,
                 at < 2 ? first_node : new_origin_ns(), random);
  }
  write_stream(folder / "6.stream", {0}, kSteps, first_node, random);
}
