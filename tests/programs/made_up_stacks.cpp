// made_up_stacks FOLDER WHAT writes a trace of exact samples.
//
// "plain" is a launcher and two ranks with no events, on nodes that gave out the same ids. Each
// rank takes ten steps of 100 ms. "annotated" also has a range around each step's `solve`. "huge"
// has more ranks, frames, stacks and names than a page can hold.
#include <fcntl.h>
#include <fmt/core.h>

#include <filesystem>
#include <functional>
#include <random>

#include "support/made_up_samples.h"

namespace {

using namespace furrow;
using namespace furrow::trace;
using furrow::testing::MadeUpSamples;
using enum ThreadState;

constexpr uint64_t kMs = 1'000'000;
constexpr uint64_t kEndNs = 1000 * kMs;
constexpr uint32_t kPid = 100;

Place own(const std::string& function, uint32_t line) { return {function, "app.c", line, "app"}; }

Place foreign(const std::string& function, const std::string& module, Layer layer) {
  return {.function = function, .module = module, .layer = layer};
}

Place libc(const std::string& function) { return foreign(function, "libc.so.6", Layer::kSystem); }

void write_steps(MadeUpSamples& samples, uint32_t rank, Track* annotations) {
  Place dot = own("dot", 5);
  dot.is_inlined = true;
  const Place script{"<module>", "run.py", 3, "run.py", 0, Language::kPython};
  const Place hostile = own("</script><img src=x onerror=alert(1)>;\n", 7);
  const Place barrier = foreign("MPI_Barrier", "libmpi.so.40", Layer::kRuntime);
  uint64_t now = 0;
  const auto spend = [&](uint64_t ms, ThreadState state, const std::vector<Place>& frames) {
    for (; ms != 0; --ms, now += kMs) samples.add(kPid, now, now + kMs, state, frames);
  };
  while (now < kEndNs) {
    const uint64_t start = now;
    spend(10, kRunning, {own("main", 40), own("solve", 20)});
    spend(rank == 0 ? 50 : 20, kRunning, {own("main", 40), own("solve", 21), dot});
    if (annotations != nullptr)
      annotations->range(operation("roctxRangePushA"), "solving", start + 1, now + 1);
    spend(rank == 0 ? 0 : 30, kSpinning, {own("main", 41), barrier});
    spend(20, kFile, {own("main", 42), own("load", 30), libc("read")});
    spend(8, kReady, {own("main", 42), own("load", 31)});
    // Samples of unequal weight.
    for (const uint64_t ns : {kMs / 4, kMs / 4, 11 * kMs / 2}) {
      samples.add(kPid, now, now + ns, kRunning, {own("main", 43), script});
      now += ns;
    }
    spend(4, kRunning, {Place::cut(), hostile, {.module = "stripped.so", .offset = 0x1a20}});
    spend(2, kRunning, {});
  }
  samples.add(kPid + 1, 0, kEndNs, kPeers, {libc("start_thread"), libc("pthread_cond_wait")});
}

void write_excess(MadeUpSamples& samples, uint32_t rank, uint32_t pid) {
  std::mt19937 random(rank);
  const uint64_t count = rank == 0 ? 12'000 : 50;
  for (uint64_t at = 0; at < count; ++at) {
    std::vector<Place> frames{own("main", 1)};
    if (at == 0 && rank == 1) {
      while (frames.size() < 3000) frames.push_back(own(frames.size() % 2 ? "odd" : "even", 1));
      frames.push_back(own("deepest", 1));
    } else if (at == 1 && rank == 1) {
      frames.resize(1000, own("recursive", 1));
    } else {
      frames.push_back(own(fmt::format("part{}", random() % 100), 1));
      frames.push_back(own(std::to_string(random() % 12'000) + std::string(20, '<'), 1));
    }
    samples.add(pid, at * kEndNs / count, (at + 1) * kEndNs / count, kRunning, frames);
  }
}

void write_stream(const std::filesystem::path& path, Rank rank,
                  const std::function<void(Builder&)>& fill) {
  StreamWriter stream(File::open(path, O_WRONLY | O_CREAT | O_TRUNC));
  stream.run({"mpirun", "./app"}, "node", 0, 0);
  stream.membership({.rank = rank});
  stream.clock({0, 0}, {kEndNs + kMs, kEndNs + kMs});
  Builder builder(stream);
  fill(builder);
  builder.finish({Outcome::Kind::kExited, 0}, kEndNs + kMs);
}

void write_job(const std::filesystem::path& folder, bool is_annotated) {
  write_stream(folder / "0.stream", {}, [](Builder& builder) {
    MadeUpSamples samples(builder, 1, 99);
    samples.command = {"mpirun"};
    samples.add(99, 0, kEndNs, kSocket, {libc("poll")});
    samples.write();
  });
  for (const Rank rank : {Rank{0, 2}, Rank{1, 2}}) {
    write_stream(folder / fmt::format("{}.stream", rank.number + 1), rank, [&](Builder& builder) {
      ProcessBuilder* traced = is_annotated ? &builder.process(kPid, {"./app"}, 0, rank) : nullptr;
      MadeUpSamples samples(builder, 1, kPid, rank);
      write_steps(samples, rank.number, is_annotated ? &traced->thread(kPid) : nullptr);
      samples.write();
      if (is_annotated) traced->end(kEndNs);
    });
  }
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) return 2;
  const std::filesystem::path folder = words[1];
  const std::string what = words[2];
  create_directories(folder);
  if (what != "huge") {
    write_job(folder, what == "annotated");
    return 0;
  }
  write_stream(folder / "0.stream", {}, [](Builder& builder) {
    constexpr uint32_t kRanks = 300;
    for (uint32_t rank = 0; rank < kRanks; ++rank) {
      MadeUpSamples samples(builder, rank + 1, kPid + rank, {rank, kRanks});
      write_excess(samples, rank, kPid + rank);
      samples.write();
    }
  });
}
