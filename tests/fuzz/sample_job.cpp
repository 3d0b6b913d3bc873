#include "fuzz/sample_job.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <bit>

#include "common/model/mpi.h"
#include "support/by_name.h"
#include "trace/format/stream_file.h"

namespace furrow::fuzz {
namespace {

using namespace std::string_literals;
using trace::Track;

constexpr Ticks kStepNs = 10'000'000;

class SampleRank {
 public:
  SampleRank(trace::Builder& builder, uint32_t rank)
      : rank_(rank),
        builder_(builder),
        process_(builder.process(100 + rank, {"./md"}, 0, {rank, 2})) {
    main_.set_name("md");
  }

  void run(int steps) {
    call("MPI_Init", mpi::kCommunicator, {mpi::kWorld, 2, rank_});
    begin(main_, operation("roctxRangePushA"), "main");
    for (uint64_t step = 0; step < static_cast<uint64_t>(steps); ++step) {
      now_ = (step + 1) * kStepNs;
      begin(main_, operation("roctxRangePushA"), "step\0category\0c"s);
      main_.start(main_.name(operation("roctxRangeStartA"), "in flight"), tick(), step + 1, {});
      team_up(step + 1);
      launch(step + 1);
      call("MPI_Send", mpi::kSend, {64, 1 - rank_, 7, mpi::kWorld, step});
      now_ = (step + 1) * kStepNs + kStepNs / 2;
      call("MPI_Recv", mpi::kReceive, {64, 1 - rank_, 7, mpi::kWorld, step});
      now_ += rank_ * kStepNs / 8;
      call("MPI_Allreduce", mpi::kCollective, {8, 8, ~uint64_t{0}, mpi::kWorld, step, 2});
      call("MPI_Put", mpi::kPut, {8, 1 - rank_});
      worker_.stop(Domain::kRoctx, tick(), step + 1);
      end(main_, Domain::kRoctx);
      if (step % 2 == 0) main_.flush();
    }
    call("MPI_Finalize", mpi::kGet, {8, 0});
    process_.end(static_cast<Ticks>(steps + 2) * kStepNs);
  }

 private:
  Ticks tick() { return now_ += 100'000; }
  void begin(Track& track, const auto& operation, const std::string& text,
             const Track::Values& args = {}) {
    track.begin(operation, testing::with_place(text), tick(), args);
  }
  void end(Track& track, Domain domain) { track.end(domain, tick()); }

  void call(const char* function, const CallSpec& mark, const Track::Values& args) {
    begin(main_, testing::range_named(builder_, Domain::kMpi, function), function);
    main_.mark(builder_.operation(mark), mark.name, tick(), args);
    end(main_, Domain::kMpi);
  }

  void team_up(uint64_t team) {
    begin(main_, operation("parallel"), "parallel @ f (a.c:3)", {team, 2});
    for (Track* member : {&main_, &worker_})
      begin(*member, operation("implicit_task"), "member", {team, member == &worker_, 2});
    for (Track* member : {&main_, &worker_}) {
      for (const Operation row :
           {operation("work"), operation("mutex_acquire"), operation("sync_region_wait")}) {
        begin(*member, row, std::string(spec_of(row).op), {1});
        end(*member, Domain::kOpenMp);
      }
    }
    for (Track* member : {&worker_, &main_, &main_}) end(*member, Domain::kOpenMp);
  }

  void launch(uint64_t correlation) {
    begin(main_,
          testing::range_named(builder_, Domain::kHip, "hipLaunchKernel", "c correlation,s result"),
          "hipLaunchKernel", {correlation});
    main_.set_result(stack_of(Domain::kHip), tick(), 2);
    end(main_, Domain::kHip);
    const Ticks start = tick();
    process_.devices.kernel({{correlation, 0, 1, 0}, "kernel", 1, 1, {}, {}, 0, 0}, start, tick(),
                            100 + rank_);
    process_.devices.copy({{0, 0, 0, 0}, Transfer::kCopy, kHost, 0, 4096}, start, tick(),
                          100 + rank_);
    worker_.range(operation("roctxRangePushA"), "told late", 0, start);
    const trace::CallStackId stack = builder_.stack({}, builder_.frame({.function = "main"}));
    worker_.mark(builder_.operation({Domain::kNvtx, Shape::kCounter, "level", "r value,u stack",
                                     Role::kAnnotation}),
                 "level", tick(), {std::bit_cast<uint64_t>(0.5), static_cast<uint32_t>(stack)});
  }

  uint32_t rank_;
  trace::Builder& builder_;
  trace::ProcessBuilder& process_;
  Track& main_ = process_.thread(100 + rank_);
  Track& worker_ = process_.thread(200);
  Ticks now_ = 0;
};

}  // namespace

void write_sample_job(const std::filesystem::path& folder, int steps) {
  const Ticks end = static_cast<Ticks>(steps + 2) * kStepNs;
  for (uint32_t rank = 0; rank < 2; ++rank) {
    const std::filesystem::path path = folder / fmt::format("{}.stream", rank);
    trace::StreamWriter stream(File::open(path, O_WRONLY | O_CREAT));
    const uint64_t origin_ns = (rank + 1) * 1'000'000'000ULL;
    stream.run({"./md", "--quick"}, "node", 1'000'000, 0);
    stream.membership({9, {rank, 2}, trace::RankSet::below(2), rank + 1, origin_ns, 1'000'000});
    if (rank == 1) {
      create_directory(trace::parts_folder(path));
      const std::filesystem::path deleted = trace::part_path(path, stream.size());
      stream.go_on_in(deleted, 0);
      stream.notice(Notice::kUnmatchedPop, 2);
      stream.go_on_in(trace::part_path(path, stream.size()), 1000);
      remove(deleted);
      stream.exchange({1, origin_ns + 2000, origin_ns / 2 + 3000, origin_ns + 4000});
    }
    stream.clock({0, origin_ns}, {end, origin_ns + end});
    trace::Builder builder(stream);
    SampleRank(builder, rank).run(steps);
    builder.finish({trace::Outcome::Kind::kExited, static_cast<int>(rank)}, end, {20'000, 5000});
  }
}

}  // namespace furrow::fuzz
