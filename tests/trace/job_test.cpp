// Jobs whose clocks and messages are set by hand, so that every true time is known.
#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "common/model/mpi.h"
#include "support/property.h"
#include "support/scratch_trace.h"
#include "trace/write/thread_writer.h"

namespace furrow::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class MadeUpJob {
 public:
  static constexpr uint64_t kSecond = 1'000'000'000;
  static constexpr uint64_t kStart = 1000 * kSecond;

  struct Skew {
    int64_t shift_ns = 0;
    double drift = 0;
    double later_drift = drift;  // from the fifth second on
  };

  // A rank for each. Their wall clocks are as wrong as the others.
  explicit MadeUpJob(std::vector<Skew> skews) : skews_(std::move(skews)) {
    std::filesystem::remove(scratch_.folder / "0.stream");
    const auto size = static_cast<uint32_t>(skews_.size());
    for (uint32_t rank = 0; rank < size; ++rank) {
      auto& stream = streams_.emplace_back(trace::add_rank_stream(folder(), 1, rank).file);
      stream.membership({1, {rank, size}, {}, rank + 1, local(rank, 0), local(rank, 0)});
      stream.clock(point(rank, 0), point(rank, 10 * kSecond));
      const trace::Origin origin{1, 1, rank + 1, rank + 1};
      stream.process(origin, {"made-up"}, point(rank, 0).ticks, {rank, size});
      threads_.emplace_back(stream, origin);
      names_.push_back({{{kSend, "send"}, {kReceive, "receive"}}});
    }
  }

  [[nodiscard]] const std::filesystem::path& folder() const { return scratch_.folder; }

  void exchange(uint32_t asker, uint32_t other, uint64_t ns, uint64_t there_ns, uint64_t back_ns) {
    streams_[asker].exchange({other + 1, local(asker, ns), local(other, ns + there_ns),
                              local(asker, ns + there_ns + back_ns)});
  }

  // Each mark has its true time in place of its bytes.
  void message(uint32_t from, uint32_t to, uint64_t ns, uint64_t latency_ns) {
    const uint64_t sequence = ++messages_;
    threads_[from].mark(names_[from][0], point(from, ns).ticks,
                        Args{ns, to, 0, 0, sequence}.data());
    threads_[to].mark(names_[to][1], point(to, ns + latency_ns).ticks,
                      Args{ns + latency_ns, from, 0, 0, sequence}.data());
  }

  struct Result {
    trace::Clocks clocks;
    std::vector<std::string> notices{};
    uint64_t worst_ns = 0;  // against the clock of rank 0
    size_t reversed = 0;
  };

  void finish() {
    for (uint32_t rank = 0; rank < threads_.size(); ++rank) {
      threads_[rank].flush();
      streams_[rank].end({trace::Outcome::Kind::kExited, 0}, point(rank, 10 * kSecond).ticks);
    }
    threads_.clear();
  }

  Result read() {
    finish();
    trace::Trace trace(folder());
    Result result{trace.clocks};
    std::map<uint64_t, int64_t> latencies;
    for (const SeenEvent& event : read_events(trace)) {
      const auto ns = static_cast<int64_t>(event.start_ns);
      latencies[event.args[4]] += event.name == "send" ? -ns : ns;
      result.worst_ns = std::max(
          result.worst_ns,
          static_cast<uint64_t>(std::abs(ns - static_cast<int64_t>(local(0, event.args[0])))));
    }
    EXPECT_EQ(latencies.size(), messages_);
    result.reversed = static_cast<size_t>(
        std::ranges::count_if(latencies, [](auto entry) { return entry.second < 0; }));
    for (const trace::NoticeEntry& notice : trace.notices) result.notices.push_back(notice.message);
    return result;
  }

 private:
  using Args = std::array<uint64_t, 5>;
  static inline const trace::StoredOperation kSend{Domain::kMpi, Shape::kMark, "send",
                                                   mpi::kMessageArgs, Role::kSend};
  static inline const trace::StoredOperation kReceive{Domain::kMpi, Shape::kMark, "receive",
                                                      mpi::kMessageArgs, Role::kReceive};

  [[nodiscard]] uint64_t local(uint32_t rank, uint64_t ns) const {
    const auto& [shift_ns, drift, later_drift] = skews_[rank];
    const auto early = static_cast<double>(std::min(ns, 5 * kSecond));
    return kStart + ns +
           static_cast<uint64_t>(
               shift_ns +
               std::llround(early * drift + (static_cast<double>(ns) - early) * later_drift));
  }

  [[nodiscard]] trace::ClockPoint point(uint32_t rank, uint64_t ns) const {
    return {2 * local(rank, ns), local(rank, ns)};
  }

  ScratchTrace scratch_;
  std::vector<Skew> skews_;
  std::deque<trace::StreamWriter> streams_;
  std::deque<trace::ThreadWriter> threads_;
  std::vector<std::array<trace::ThreadWriter::Name, 2>> names_;
  uint64_t messages_ = 0;
};

constexpr uint64_t kMillisecond = 1'000'000;

TEST(Clocks, EvenExchangesGiveTheTrueTimes) {
  MadeUpJob job({{}, {7'000'000'000, 250e-6}});
  for (uint64_t ms = 0; ms < 10'000; ms += 250)
    job.exchange(1, 0, ms * kMillisecond, 10'000, 10'000);
  job.exchange(1, 0, 10'000 * kMillisecond - 20'000, 10'000, 10'000);
  for (uint64_t ms = 100; ms < 10'000; ms += 100) job.message(1, 1, ms * kMillisecond, 1);
  job.message(0, 0, 0, 1);
  const auto result = job.read();
  EXPECT_LE(result.worst_ns, 3U);
  EXPECT_EQ(result.clocks.count, 2U);
  EXPECT_NEAR(static_cast<double>(result.clocks.error_ns.value_or(0)), 10'000, 10);
}

TEST(Clocks, MessagesMendWhatUnevenExchangesLeave) {
  MadeUpJob job({{}, {-3'000'000'000, -100e-6}});
  for (uint64_t ms = 0; ms < 10'000; ms += 500)
    job.exchange(1, 0, ms * kMillisecond, 900'000, 1000);
  for (uint64_t ms = 0; ms < 10'000; ms += 5)
    job.message(ms % 2, 1 - ms % 2, ms * kMillisecond, 500);
  const auto result = job.read();
  EXPECT_EQ(result.reversed, 0U);
  EXPECT_LE(result.worst_ns, 10U);
  EXPECT_NEAR(static_cast<double>(result.clocks.error_ns.value_or(0)), 500, 20);
}

TEST(Clocks, AnyRingIsWithinItsErrorAndInOrder) {
  holds([](uint32_t seed) {
    std::mt19937_64 random(seed);
    const auto below = [&random](uint64_t limit) { return random() % limit; };
    const auto size = static_cast<uint32_t>(3 + below(6));
    std::vector<MadeUpJob::Skew> skews(size);
    for (uint32_t rank = 1; rank < size; ++rank) {
      const double drift = (static_cast<double>(below(2000)) - 1000) * 1e-6;
      skews[rank] = {static_cast<int64_t>(below(200'000'000'000)) - 100'000'000'000, drift, drift};
    }
    MadeUpJob job(skews);
    const bool is_measured = below(2) == 0;
    const bool has_both_ways = below(2) == 0;
    for (uint64_t ms = 30; is_measured && ms < 9900; ms += 1 + below(1000)) {
      for (uint32_t rank = 1; rank < size; ++rank) {
        job.exchange(rank, 0, ms * kMillisecond, 5000 + below(200'000), 5000 + below(20'000));
      }
    }
    for (uint64_t ms = below(3000); ms < 9000; ms += 1 + below(200)) {
      for (uint32_t rank = 0; rank < size; ++rank) {
        const uint64_t ns = ms * kMillisecond + uint64_t{rank} * 100'000;
        job.message(rank, (rank + 1) % size, ns, 1000 + below(20'000));
        if (has_both_ways) job.message((rank + 1) % size, rank, ns + 50'000, 1000 + below(20'000));
      }
    }
    const auto result = job.read();
    RC_ASSERT(result.reversed == 0U);
    RC_ASSERT(result.worst_ns <= result.clocks.error_ns.value_or(0));
    RC_ASSERT(result.clocks.error_ns.value_or(0) < 5 * kMillisecond);
  });
}

TEST(Clocks, FollowADriftThatChanges) {
  MadeUpJob job({{}, {1'000'000'000, 20e-6, -20e-6}});
  for (uint64_t ms = 0; ms < 10'000; ms += 5)
    job.message(ms % 2, 1 - ms % 2, ms * kMillisecond, 5000);
  const auto result = job.read();
  EXPECT_EQ(result.reversed, 0U);
  EXPECT_LE(result.worst_ns, result.clocks.error_ns);
  EXPECT_LE(result.clocks.error_ns, 100'000U);
}

TEST(Clocks, SayWhenOrderCannotBeKept) {
  MadeUpJob job({{}, {0, 500e-6, -500e-6}});
  for (uint64_t ms = 0; ms < 10'000; ms += 5)
    job.message(ms % 2, 1 - ms % 2, ms * kMillisecond, 100);
  const auto result = job.read();
  EXPECT_NE(result.reversed, 0U);
  EXPECT_LE(result.worst_ns, result.clocks.error_ns);
  EXPECT_THAT(result.notices, ElementsAre(HasSubstr("aligned"), HasSubstr("ran unevenly")));
}

TEST(Clocks, MessagesThatGoOneWayAreInOrderWithAnUnknownError) {
  MadeUpJob job({{}, {-4'000'000'000, -300e-6}, {-9'000'000'000, 300e-6}});
  for (uint64_t ms = 0; ms < 10'000; ms += 50) {
    job.message(0, 1, ms * kMillisecond, 1000);
    job.message(1, 2, ms * kMillisecond + 5000, 1000);
  }
  const auto result = job.read();
  EXPECT_EQ(result.reversed, 0U);
  EXPECT_EQ(result.clocks.error_ns, std::nullopt);
  EXPECT_THAT(result.notices, ElementsAre(HasSubstr("ranks 0,2 follow the wall clock")));
}

TEST(Clocks, ALargeTraceKeepsItsOffsetsUntilTheyAreSpoiled) {
  MadeUpJob job({{}, {2'000'000'000, 100e-6}});
  for (uint64_t at = 0; at < 500'000; ++at) job.message(at % 2, 1 - at % 2, at * 20'000, 700);
  const auto opened = [&job] {
    job.finish();
    const trace::Trace trace(job.folder());
    return std::pair(trace.clocks.error_ns, trace.threads[1].chunks.back().last_ns);
  };
  const auto first = opened();
  const auto cache = trace::side_file(job.folder(), "offsets");
  const std::string kept = trace::read_side_file(cache);
  std::filesystem::last_write_time(cache, {});
  EXPECT_EQ(opened(), first);
  EXPECT_EQ(std::filesystem::last_write_time(cache), std::filesystem::file_time_type());

  std::string spoiled = kept;
  spoiled[spoiled.size() / 2] ^= 1;
  ASSERT_TRUE(trace::replace_side_file(cache, spoiled));
  EXPECT_EQ(opened(), first);
  EXPECT_EQ(trace::read_side_file(cache), kept);
}

TEST(Job, NoticesStayShortWithThousandsOfRanks) {
  constexpr uint32_t kSize = 2048;
  const ScratchTrace scratch;
  std::filesystem::remove(scratch.folder / "0.stream");
  for (uint32_t rank = 0; rank < kSize; ++rank) {
    if (rank % 4 == 3) continue;
    trace::StreamWriter stream(trace::create_rank_stream(scratch.folder, 1, rank, false).file);
    stream.membership({1, {rank, kSize}, {}, 1, 0, 0});
    stream.clock({0, 0}, {1000, 1000});
    stream.notice(Notice::kUntraceable, 1, "rank " + std::to_string(rank));
    if (rank % 4 != 2) stream.end({trace::Outcome::Kind::kSignalled, rank == 5 ? 11 : 15}, 900);
    stream.flush();
  }
  const trace::Trace trace(scratch.folder);
  std::string all;
  for (const trace::NoticeEntry& notice : trace.notices) all += notice.message + "\n";
  EXPECT_LT(all.size(), 1000U);
  EXPECT_THAT(all,
              HasSubstr("rank 5 was ended by signal 11 (Segmentation fault)\n1,023 ranks (0-1,4,"));
  EXPECT_THAT(all, HasSubstr("the trace lacks 512 ranks (3,7,11,15,19,23,27,31,...) of 2048"));
  EXPECT_THAT(all, HasSubstr("the streams of 512 ranks (2,6,10,14,18,22,26,30,...) have no end"));
  EXPECT_EQ(trace.total(Severity::kWarning), 1536U + 1024U);
  EXPECT_EQ(trace.run.outcome.code, 11);
}

TEST(RankSet, IsASet) {
  holds([](const std::vector<uint8_t>& added, const std::vector<uint8_t>& removed) {
    trace::RankSet some;
    trace::RankSet others;
    std::set<uint32_t> expected;
    for (const uint32_t rank : added) {
      some.add(rank % 64, rank % 64 + 2);
      expected.insert({rank % 64, rank % 64 + 1, rank % 64 + 2});
    }
    for (const uint32_t rank : removed) {
      others.add(rank % 64);
      expected.erase(rank % 64);
    }
    const auto rest = trace::RankSet::parse(some.without(others).text()).value_or(trace::RankSet());
    RC_ASSERT(rest.size() == expected.size());
    for (uint32_t rank = 0; rank < 70; ++rank)
      RC_ASSERT(rest.contains(rank) == expected.contains(rank));
  });
}

}  // namespace
}  // namespace furrow::testing
