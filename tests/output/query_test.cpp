// Asks random traces random questions, with and without pushing their conditions down.

#include <fmt/format.h>

#include <fstream>
#include <random>

#include "output/query/database.h"
#include "support/property.h"
#include "support/scratch_trace.h"
#include "trace/write/thread_writer.h"

namespace furrow::testing {
namespace {

using trace::ThreadWriter;
using Random = std::mt19937_64;
using Rows = std::vector<std::vector<query::Cell>>;

// Two processes of two threads, in small chunks. Names come and go, and many times are equal.
// Returns the last time.
uint64_t write_random_trace(ScratchTrace& scratch, Random& random) {
  scratch.tick_in_nanoseconds();
  std::deque<ThreadWriter> writers;
  for (uint32_t tid = 1; tid <= 4; ++tid)
    writers.emplace_back(scratch.stream, trace::Origin{tid % 2 + 1, tid, tid % 2 + 1, tid});
  std::deque<ThreadWriter::Name> names;
  std::array<std::map<Domain, int>, 4> depths;
  std::array<std::vector<uint64_t>, 2> spans;
  const uint64_t span_odds = random() % 2 == 0 ? 1 : 12;
  uint64_t now = 1;

  for (uint64_t step = 1; step < 900; ++step) {
    now += random() % 3;
    const size_t thread = random() % 4;
    ThreadWriter& writer = writers[thread];
    const std::string text =
        fmt::format("{}{}", "ab"[random() % 2], (step / 150 + random() % 2) % 6);
    const auto name = [&](Operation what) -> auto& { return names.emplace_back(what, text); };
    const ThreadWriter::Args args = {random() % 4, step, now};
    const Domain domain = random() % 4 == 0 ? Domain::kOpenMp : Domain::kRoctx;
    std::vector<uint64_t>& started = spans[thread % 2];
    const uint64_t choice = random() % 16;
    if (choice < 5) {
      writer.begin(name(domain == Domain::kRoctx ? operation("roctxRangePushA")
                                                 : operation("implicit_task")),
                   now, args);
      ++depths[thread][domain];
    } else if (choice < 10) {
      if (depths[thread][domain] == 0) continue;
      writer.end(stack_of(domain), now);
      --depths[thread][domain];
    } else if (choice == 10) {
      writer.mark(name(random() % 2 == 0 ? operation("task_create") : operation("memory_in_use")),
                  now, args);
    } else if (choice < 13) {
      writer.flush();
    } else if (random() % span_odds != 0) {
      continue;
    } else if (choice == 13) {
      writer.start(name(operation("roctxRangeStartA")), now, started.emplace_back(step), args);
    } else if (choice == 14 && !started.empty()) {
      std::swap(started[random() % started.size()], started.back());
      writer.stop(Domain::kRoctx, now, started.back());
      started.pop_back();
    } else {
      const uint64_t start = random() % now;
      writer.interval(name(operation("__itt_frame_submit")), now, start, start + random() % 50,
                      args);
    }
  }
  for (ThreadWriter& writer : writers) writer.flush();
  scratch.stream.end({}, now + 5);
  return now;
}

// Spoils the payloads or the headers of some chunks.
void damage_chunks(const ScratchTrace& scratch, Random& random) {
  const trace::Trace trace(scratch.folder);
  std::fstream file(trace.streams[0].path, std::ios::in | std::ios::out | std::ios::binary);
  const size_t at = random() % 2 == 0 ? 20 : sizeof(trace::ChunkHeader);
  for (const trace::Thread& thread : trace.threads) {
    for (const trace::ChunkEntry& chunk : thread.chunks) {
      if (random() % 8 == 0) file.seekp(static_cast<std::streamoff>(chunk.offset + at)) << "rot";
    }
  }
}

// Each column has an @ before it.
std::string random_condition(Random& random, uint64_t last_ns) {
  constexpr std::array kComparisons = {"<", "<=", ">", ">=", "="};
  const uint64_t ns = random() % (last_ns + 9);
  const uint64_t digit = random() % 6;
  switch (random() % 12) {
    case 0: return fmt::format("@start_ns BETWEEN {} AND {}", ns, ns + random() % 60);
    case 1: return fmt::format("@start_ns < {} AND @end_ns > {}", ns + random() % 20, ns);
    case 2: return fmt::format("@start_ns {} {}", kComparisons[random() % 5], ns);
    case 3: return fmt::format("@end_ns {} {}", kComparisons[random() % 5], ns);
    case 4: return fmt::format("@end_ns {} {}.5", kComparisons[random() % 4], ns);
    case 5: return fmt::format("@tid IN ({}, {})", random() % 5, random() % 5);
    case 6: return fmt::format("@pid = {}", 1 + random() % 2);
    case 7: return fmt::format("@name IN ('a{}', 'b1', NULL)", digit);
    case 8: return fmt::format("@name LIKE 'A{}%'", digit);
    case 9: return fmt::format("@name GLOB '[ab]{}'", digit);
    case 10: return fmt::format("@domain = '{}'", std::array{"roctx", "openmp", "itt"}[digit % 3]);
    default: return fmt::format("(@start_ns > {} OR @name = 'a{}')", ns, digit);
  }
}

Rows sorted_answer(trace::Trace& trace, const std::string& sql, uint64_t& chunks) {
  query::Query query(trace, sql);
  Rows rows;
  while (query.next()) rows.push_back(query.row());
  std::ranges::sort(rows);
  chunks += query.chunks_decoded();
  return rows;
}

struct Comparison {
  // A unary plus hides a column from the planner.
  void check(trace::Trace& trace, std::string sql) {
    std::string plain = sql;
    std::ranges::replace(plain, '@', '+');
    std::erase(sql, '@');
    const Rows expected = sorted_answer(trace, plain, plain_chunks);
    if (sorted_answer(trace, sql, pushed_chunks) != expected) RC_FAIL(sql);
    rows += expected.size();
  }

  uint64_t plain_chunks = 0;
  uint64_t pushed_chunks = 0;
  size_t rows = 0;
};

TEST(Query, PushingDownReadsLessAndNeverChangesAnAnswer) {
  constexpr std::array kSelects = {
      "* FROM ranges",
      "* FROM ranges",
      "name, tid, start_ns, end_ns, depth, unfinished, args FROM ranges",
      "name, tid, start_ns, end_ns, depth FROM ranges",
      "* FROM marks",
      "* FROM counters"};
  Comparison comparison;
  holds([&](uint64_t seed) {
    Random random(seed);
    ScratchTrace scratch;
    const uint64_t last_ns = write_random_trace(scratch, random);
    if (random() % 3 == 0) damage_chunks(scratch, random);
    for (int round = 0; round < 12; ++round) {
      trace::Trace trace(scratch.folder);
      if (random() % 4 == 0) trace.filter.window.from_ns = random() % (last_ns / 2);
      if (random() % 4 == 0) trace.filter.window.to_ns = last_ns - random() % (last_ns / 2);
      if (random() % 5 == 0) trace.filter.threads = {"[123]"};
      if (random() % 5 == 0) trace.filter.excluded = {"a[03]", "b2"};
      std::string sql = fmt::format("SELECT {} WHERE 1", kSelects[random() % kSelects.size()]);
      for (uint64_t count = 1 + random() % 3; count > 0; --count)
        sql += " AND " + random_condition(random, last_ns);
      comparison.check(trace, sql);
    }
  });
  EXPECT_GT(comparison.rows, 10'000U);
  EXPECT_LT(comparison.pushed_chunks, comparison.plain_chunks / 2);
}

TEST(Query, JoinsAndOddValuesGiveWhatTheyWouldWithoutPushingDown) {
  Random random(7);
  ScratchTrace scratch;
  write_random_trace(scratch, random);
  trace::Trace trace(scratch.folder);
  for (const char* sql : {
           "* FROM ranges a JOIN ranges b ON @b.tid = @a.tid AND @b.start_ns >= @a.start_ns AND "
           "@b.end_ns <= @a.end_ns WHERE @a.name = 'a1'",
           "* FROM marks a LEFT JOIN ranges b ON @b.end_ns = @a.start_ns",
           "* FROM marks a FULL JOIN ranges b ON @b.start_ns = @a.start_ns",
           "(SELECT sum(self_ns) FROM ranges b WHERE @b.name = a.name AND @b.start_ns < "
           "a.start_ns) FROM marks a",
           "* FROM ranges WHERE (@pid, @tid) IN (VALUES (1, 2), (2, 3))",
           "* FROM ranges WHERE @start_ns IN (SELECT start_ns FROM marks)",
           "* FROM ranges WHERE @name = 'A1' COLLATE NOCASE",
           "* FROM ranges WHERE @start_ns > -0.5 AND @end_ns < 1e300 AND @start_ns < 'text'",
       }) {
    Comparison comparison;
    EXPECT_NO_THROW(comparison.check(trace, std::string("SELECT ") + sql)) << sql;
    EXPECT_GT(comparison.rows, 0U) << sql;
  }
}

}  // namespace
}  // namespace furrow::testing
