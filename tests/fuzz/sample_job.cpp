#include "fuzz/sample_job.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <bit>

#include "collector/described.h"
#include "model/mpi.h"
#include "trace/stream_file.h"

namespace furrow::fuzz {
namespace {

using namespace std::string_literals;
using trace::ThreadWriter;

constexpr Ticks kStepNs = 10'000'000;

class SampleRank {
 public:
  SampleRank(trace::StreamWriter& stream, uint32_t rank)
      : rank_(rank),
        main_(stream, {1, 1, 100 + rank, 100 + rank}),
        worker_(stream, {1, 2, 100 + rank, 200}),
        queue_(stream, {1, 3, 100 + rank, trace::kFirstTrackTid + 3}) {
    stream.process(main_.origin(), {"./md"}, 0, {rank, 2});
    stream.thread(main_.origin(), "md");
    stream.thread(queue_.origin(), "queue 1", {trace::TrackKind::kQueue, 0, 1});
  }

  void run(int steps) {
    call("MPI_Init", mpi::kCommunicator, {mpi::kWorld, 2, rank_});
    begin(main_, {operation("roctxRangePushA"), "main"});
    for (uint64_t step = 0; step < static_cast<uint64_t>(steps); ++step) {
      now_ = (step + 1) * kStepNs;
      begin(main_, {operation("roctxRangePushA"), "step\0category\0c"s});
      ThreadWriter::Name span(operation("roctxRangeStartA"), "in flight");
      main_.start(span, tick(), step + 1, {});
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
    for (ThreadWriter* writer : {&main_, &worker_, &queue_}) writer->flush();
  }

 private:
  using Numbers = std::array<uint64_t, 8>;

  Ticks tick() { return now_ += 100'000; }
  ThreadWriter::Name described(Domain domain, Shape shape, const char* op, const char* args) {
    return {operations_.known(domain, shape, op, args), op};
  }
  void begin(ThreadWriter& writer, ThreadWriter::Name name, Numbers args = {}) {
    writer.begin(name, tick(), args.data());
  }
  void end(ThreadWriter& writer, Domain domain) { writer.end(stack_of(domain), tick()); }

  void call(const char* function, const CallSpec& mark, Numbers args) {
    begin(main_, described(Domain::kMpi, Shape::kRange, function, ""));
    ThreadWriter::Name name = described(Domain::kMpi, Shape::kMark, mark.name, mark.args);
    main_.mark(name, tick(), args.data());
    end(main_, Domain::kMpi);
  }

  void team_up(uint64_t team) {
    begin(main_, {operation("parallel"), "parallel @ f"}, {team, 2});
    for (ThreadWriter* member : {&main_, &worker_})
      begin(*member, {operation("implicit_task"), "member"}, {team, member == &worker_, 2});
    for (ThreadWriter* member : {&main_, &worker_}) {
      for (const char* op : {"work", "mutex_acquire", "sync_region_wait"}) {
        begin(*member, described(Domain::kOpenMp, Shape::kRange, op, "u count"), {1});
        end(*member, Domain::kOpenMp);
      }
    }
    for (ThreadWriter* member : {&worker_, &main_, &main_}) end(*member, Domain::kOpenMp);
  }

  void launch(uint64_t correlation) {
    begin(main_,
          described(Domain::kHip, Shape::kRange, "hipLaunchKernel", "c correlation,s result"),
          {correlation});
    main_.set_result(stack_of(Domain::kHip), tick(), 2);
    end(main_, Domain::kHip);
    begin(queue_, described(Domain::kKernel, Shape::kRange, "kernel", "c correlation,u thread"),
          {correlation, 100 + rank_});
    end(queue_, Domain::kKernel);
    ThreadWriter::Name copy = described(Domain::kCopy, Shape::kInterval, "copy", "u bytes");
    const Ticks start = now_;
    queue_.interval(copy, tick(), start, start + 1000, Numbers{4096}.data());
    ThreadWriter::Name level = described(Domain::kNvtx, Shape::kCounter, "level", "r value");
    worker_.mark(level, tick(), Numbers{std::bit_cast<uint64_t>(0.5)}.data());
  }

  uint32_t rank_;
  collector::DescribedOperations operations_;
  ThreadWriter main_;
  ThreadWriter worker_;
  ThreadWriter queue_;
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
    stream.place({9, {rank, 2}, trace::RankSet::below(2), rank + 1, origin_ns, 1'000'000});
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
    SampleRank(stream, rank).run(steps);
    stream.process_end({1, 0, 100 + rank, 0}, end);
    stream.end({trace::Outcome::Kind::kExited, static_cast<int>(rank)}, end, {20'000, 5000});
  }
}

}  // namespace furrow::fuzz
