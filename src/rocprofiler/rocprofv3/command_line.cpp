#include "rocprofiler/rocprofv3/command_line.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/nearest.h"

namespace furrow::rocprofv3 {
namespace {

bool looks_like_flag(std::string_view word) {
  return word.size() > 1 && word[0] == '-' &&
         std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

// A long flag may be cut short, as long as only one starts so.
const Flag& flag_spelled(std::string_view word) {
  std::vector<std::string> spellings;
  std::vector<std::string> completions;
  for (const Flag& flag : all_flags()) {
    const std::string& spelling = spellings.emplace_back(fmt::format("--{}", flag.name));
    if (word == spelling || word == std::string{'-', flag.letter}) return flag;
    if (spelling.starts_with(word)) completions.push_back(spelling);
  }
  if (completions.size() == 1) return *flag_named(completions[0].substr(2));
  if (!completions.empty()) throw Error("{} could be {}", word, fmt::join(completions, " or "));
  throw Error("there is no option {}{}", word, did_you_mean(word, spellings));
}

std::string placeholder_of(const Flag& flag) {
  if (flag.takes == Takes::kTruth) return "";
  const std::string one =
      flag.choices.empty() ? "TEXT" : fmt::to_string(fmt::join(words_in(flag.choices, " "), "|"));
  return flag.takes == Takes::kOne ? one : one + "...";
}

}  // namespace

CommandLine read_command_line(std::span<char* const> arguments) {
  CommandLine line;
  const auto end = std::ranges::find(arguments, std::string_view("--"));
  const bool has_separator = end != arguments.end();
  if (has_separator) line.command.assign(end + 1, arguments.end());
  const std::string_view hint =
      has_separator ? ""
                    : "; the program goes after --, as in `rocprofv3 --marker-trace -- ./program`";

  for (auto next = arguments.begin(); next != end;) {
    const std::string_view word = *next++;
    if (word == "-h" || word == "--help") return {{}, {}, true};
    if (!looks_like_flag(word)) throw Error("'{}' belongs to no option{}", word, hint);
    const std::string_view spelling = word.substr(0, word[1] == '-' ? word.find('=') : 2);
    const Flag& flag = flag_spelled(spelling);

    std::vector<std::string> values;
    if (std::string_view attached = word.substr(spelling.size()); !attached.empty()) {
      values.emplace_back(attached.substr(attached[0] == '=' ? 1 : 0));
    } else {
      const bool takes_many = flag.takes == Takes::kSome || flag.takes == Takes::kAny;
      while (next != end && !looks_like_flag(*next) && (takes_many || values.empty()))
        values.emplace_back(*next++);
    }
    try {
      line.choices.set(flag, values, fmt::format("--{}", flag.name));
    } catch (const Error& error) {
      throw Error("{}{}", error.what(), flag.refusal.empty() && !values.empty() ? hint : "");
    }
  }
  if (line.command.empty())
    throw Error(
        "no program was given; name it after --, as in `rocprofv3 --marker-trace -- ./program`");
  return line;
}

std::string help_text() {
  std::string text =
      "usage: rocprofv3 [OPTIONS] -- PROGRAM [ARGUMENTS]\n\n"
      "Records a program with Furrow, and writes the files of ROCprofiler-SDK's rocprofv3.\n"
      "Under MPI it goes inside the launcher: mpirun -n 4 rocprofv3 --hip-trace -- ./program\n\n";
  for (const Flag& flag : all_flags()) {
    if (flag.help.empty()) continue;
    const std::string letter = flag.letter != 0 ? fmt::format("-{},", flag.letter) : "";
    std::string usage = fmt::format("  {:3} --{} {}", letter, flag.name, placeholder_of(flag));
    constexpr size_t kColumn = 36;
    usage += usage.size() < kColumn ? std::string(kColumn - usage.size(), ' ')
                                    : "\n" + std::string(kColumn, ' ');
    text += fmt::format("{}{}\n", usage, flag.help);
  }
  return text +
         "\nA switch may be followed by true or false. Hardware counters, PC sampling and thread "
         "trace\nare not available.\n";
}

}  // namespace furrow::rocprofv3
