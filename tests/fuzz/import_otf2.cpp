// An input is a byte that chooses the reading, and then each file of an archive behind a joint: its
// anchor, its definitions, and the definitions and events of locations 0, 1 and so on.

#include <fmt/core.h>

#include <random>

#include "base/error.h"
#include "base/text.h"
#include "fuzz/parsers.h"
#include "fuzz/readings.h"
#include "fuzz/sample_job.h"
#include "import/otf2/otf2.h"
#include "output/export/formats.h"

namespace furrow::fuzz {
namespace {

constexpr std::string_view kFileJoint = "<FILE>";

std::string file_of_archive(size_t number) {
  if (number < 2) return number == 0 ? "traces.otf2" : "traces.def";
  return fmt::format("traces/{}.{}", number / 2 - 1, number % 2 == 0 ? "def" : "evt");
}

// Empty in a build without libotf2.
std::string sample_archive() try {
  const std::filesystem::path job = fresh_folder("job");
  const std::filesystem::path folder = fresh_folder("exported") / "archive";
  write_sample_job(job, 2);
  trace::Trace trace(job);
  cluster::RankGroup alone;
  output::write_otf2(alone, trace, folder, {});
  std::string files;
  for (size_t number = 0; exists(folder / file_of_archive(number)); ++number)
    files.append(contents_of(folder / file_of_archive(number))).append(kFileJoint);
  return files;
} catch (const Error& error) {
  require(std::string_view(error.what()).find("without libotf2") != std::string_view::npos);
  return "";
}

}  // namespace

void parse_otf2(std::string_view input) {
  constexpr size_t kMostFiles = 40;
  const uint8_t reading = take_byte(input);
  const std::filesystem::path archive = fresh_folder("archive");
  create_directory(archive / "traces");
  for (size_t number = 0; number < kMostFiles && !input.empty(); ++number) {
    const std::string_view bytes = input.substr(0, input.find(kFileJoint));
    write_file(archive / file_of_archive(number), bytes);
    input.remove_prefix(std::min(input.size(), bytes.size() + kFileJoint.size()));
  }

  import_and_read(import::kOtf2, archive / "traces.otf2", reading);
}

Seeds otf2_seeds() {
  const std::string own = sample_archive();
  std::minstd_rand chance(18);
  Seeds seeds;
  for (const std::string& archive : {own, replaced(own, "Furrow", "Others")}) {
    for (char reading = 0; reading < kReadings; ++reading) {
      seeds.push_back(reading + archive);
      std::string damaged = seeds.back();
      for (int count = 0; count < 3; ++count)
        damaged[chance() % damaged.size()] = static_cast<char>(chance());
      seeds.push_back(damaged);
    }
  }
  return seeds;
}

}  // namespace furrow::fuzz
