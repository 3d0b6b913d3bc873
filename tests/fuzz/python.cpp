// An input is a byte that chooses a version, and then a process's memory. For versions that publish
// their offsets, those come between the two.

#include "fuzz/parsers.h"
#include "support/made_up_python.h"

namespace furrow::fuzz {
namespace {

using testing::MadeUpPython;
using Published = std::array<uint64_t, python::kPublishedWords>;

constexpr int kPythonVersions = python::kNewestMinor - python::kOldestMinor + 1;
constexpr int kLastUnpublished = 12;

void run_functions(MadeUpPython& process) { process.run({"<module>", "work", "step"}); }

}  // namespace

void parse_python(std::string_view input) {
  const int minor = python::kOldestMinor + take_byte(input) % kPythonVersions;
  Published published{};
  if (minor > kLastUnpublished)
    input.remove_prefix(input.copy(reinterpret_cast<char*>(published.data()), sizeof published));
  const auto layout = python::layout_of(minor, published);
  if (!layout) return;

  // The native stack is that of the seeds, with an extension's frame inside.
  MadeUpPython seed(MadeUpPython::layout_of(std::min(minor, kLastUnpublished))), process(*layout);
  run_functions(seed);
  unwind::Stack native = seed.native;
  for (unwind::Frame& frame : native.frames) frame.module = &process.module;
  const uint64_t end = native.frames[0].sp;
  native.frames.insert(native.frames.begin(), {.sp = end - 64, .end = end});

  python::Places places;
  const auto reader = process.reader(places);
  unwind::Snapshot sample{{}, input};
  sample.registers.sp = MadeUpPython::kBase;
  // Sound memory comes between, so that what was cached of each meets the other.
  for (int round = 0; round < 4; ++round) {
    process.bytes = round == 1 ? seed.bytes : input;
    native.is_whole = round != 2;
    sample.is_still = round == 3;
    const auto& mixed = reader->mix(MadeUpPython::kTid, native, sample, sample.is_still);
    require(mixed.frames.size() <= python::Walker::kMostFrames + 2 * native.frames.size() + 1);
    require(native.is_whole || !mixed.is_whole);
    for (const python::MixedFrame& frame : mixed.frames) require(!frame.native != !frame.python);
  }
}

Seeds python_seeds() {
  Seeds seeds;
  for (int minor = python::kOldestMinor; minor <= python::kNewestMinor; ++minor) {
    MadeUpPython process(MadeUpPython::layout_of(std::min(minor, kLastUnpublished)));
    run_functions(process);
    std::string& seed = seeds.emplace_back(1, static_cast<char>(minor - python::kOldestMinor));
    if (minor > kLastUnpublished) {
      Published published;
      published.fill(8);
      seed += "xdebugpy";
      seed.append(reinterpret_cast<char*>(published.data()), sizeof published - 8);
    }
    seed += process.bytes;
  }
  return seeds;
}

}  // namespace furrow::fuzz
