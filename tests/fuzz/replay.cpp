// fuzz_replay          gives each parser its seeds, and the inputs in findings/NAME
// fuzz_replay FOLDER   writes those to FOLDER/NAME instead

#include <fmt/core.h>

#include "fuzz/parsers.h"

int main(int count, char** words) {
  using namespace furrow::fuzz;
  using std::filesystem::path;
  for (const Parser& parser : kParsers) {
    std::vector<std::pair<std::string, std::string>> inputs;
    for (std::string& seed : parser.seeds())
      inputs.emplace_back(fmt::format("seed-{}", inputs.size()), std::move(seed));
    if (const path past = path(FURROW_TESTS_DIR) / "fuzz/findings" / parser.name; exists(past)) {
      for (const path& file : files_in(past))
        inputs.emplace_back(file.filename(), contents_of(file));
    }

    if (count > 1) {
      const path folder = path(words[1]) / parser.name;
      create_directories(folder);
      for (const auto& [name, bytes] : inputs) write_file(folder / name, bytes);
      continue;
    }
    fmt::print("{}: {} inputs\n", parser.name, inputs.size());
    std::fflush(stdout);
    for (const auto& [name, bytes] : inputs) parser.parse(bytes);
  }
}
