// An input is a byte that chooses a form, and then an input file of rocprofv3's or, a word on each
// line, its command line.

#include <fmt/core.h>

#include "base/error.h"
#include "fuzz/parsers.h"
#include "rocprofiler/rocprofv3/command_line.h"
#include "rocprofiler/rocprofv3/input_file.h"
#include "rocprofiler/rocprofv3/job.h"
#include "rocprofiler/rocprofv3/path_keys.h"

namespace furrow::fuzz {
namespace {

constexpr auto kForms = std::to_array<std::string_view>({".yaml", ".json", ".txt", ""});

std::vector<rocprofv3::Choices> choices_in(std::string_view form, std::string_view input) {
  if (form.empty()) {
    std::vector<std::string> words = lines_in(input);
    std::vector<char*> arguments;
    arguments.reserve(words.size());
    for (std::string& word : words) arguments.push_back(word.data());
    return {rocprofv3::read_command_line(arguments).choices};
  }
  static const std::filesystem::path folder = fresh_folder("input");
  const std::filesystem::path file = folder / fmt::format("jobs{}", form);
  write_file(file, input);
  return rocprofv3::read_input_file(file);
}

}  // namespace

void parse_input_file(std::string_view input) {
  static const rocprofv3::PathKeys keys = [] {
    trace::Process process{};
    process.command = {"./program", "argument"};
    return rocprofv3::PathKeys(process, {});
  }();
  const std::string_view form = kForms[take_byte(input) % kForms.size()];
  try {
    for (rocprofv3::Choices& choices : choices_in(form, input)) {
      rocprofv3::Job job(std::move(choices), 0);
      job.begin();
      static_cast<void>(job.collects_at(job.start_ns + 1'000'000'000));
      static_cast<void>(keys.expand(job.directory + '/' + job.prefix));
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

Seeds input_file_seeds() {
  using namespace std::string_literals;
  Seeds seeds = {
      '\0' + contents_of(FURROW_TESTS_DIR "/rocprofv3/job.yaml"),
      '\1' + contents_of(FURROW_TESTS_DIR "/rocprofv3/job.json"),
      "\0base: &b {sys_trace: on}\njobs:\n- <<: [*b]\n  collection_period: ['1:0.5:2']\n"s,
      "\2pmc: SQ_WAVES\n",
      "\3-r\n-P\n1:2:0\n-d=%env{HOME}%/%arg1%\n--output-f\n%p\n--\n./program",
      "\3--marker-trace\n--summary-groups\n(HIP|HSA)_[A-Z]{3}\n--\n./program"};
  for (const rocprofv3::Flag& flag : rocprofv3::all_flags()) {
    const std::string_view value =
        flag.choices.empty() ? "1" : flag.choices.substr(0, flag.choices.find(' '));
    seeds.push_back('\0' + fmt::format("jobs: [{{marker-trace: 1, {}: {}}}]", flag.name, value));
  }
  return seeds;
}

}  // namespace furrow::fuzz
