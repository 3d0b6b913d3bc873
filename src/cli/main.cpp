#include <fmt/core.h>
#include <furrow/version.h>

#include <array>
#include <iostream>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "import/job/sources.h"
#include "output/staged.h"

namespace furrow::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

struct Command {
  const char* name;
  const char* purpose;
  Action (*define)(CLI::App&);
  bool is_shared = false;  // by the ranks of a launcher
};

constexpr std::array kCommands = {
    Command{"record", "Run a command and record it", define_record},
    Command{"status", "Show what each thread of a running recording is inside", define_status},
    Command{"pause", "Switch a running recording off", define_pause},
    Command{"resume", "Switch it on", define_resume},
    Command{"recover", "Complete a trace whose recording was killed", define_recover},
    Command{"import", "Make a trace of the files of PyTorch, Nsight Systems, rocprofv3 or Score-P",
            define_import},
    Command{"summary", "Show where a trace's time went", define_summary, true},
    Command{"diagnose", "Say why the time went there, and what to change", define_diagnose, true},
    Command{"diff", "Show what changed between two traces", define_diff},
    Command{"report", "Write one HTML file with findings, a timeline and a flame graph",
            define_report},
    Command{"view", "Serve that page from the trace, with full detail at every zoom", define_view},
    Command{"export", "Write a trace in another format", define_export, true},
    Command{"query", "Ask a trace a question in SQL", define_query},
    Command{"doctor", "Check what can be recorded on this machine", define_doctor},
    Command{"config", "Print where Furrow's files are", define_config},
    Command{"completion", "Print the script that completes these commands in a shell",
            define_completion},
    Command{"manual", "Print the source of the man page", define_manual},
};

cluster::ExitStatus wrong_usage(const CLI::App& app, std::string_view what) {
  const auto chosen = app.get_subcommands();
  return {kWrongUsage, fmt::format("{}; see `furrow {}--help`", what,
                                   chosen.empty() ? "" : chosen[0]->get_name() + " ")};
}

// A mistyped flag comes first, since whatever else is wrong may follow from it.
std::string explain(const CLI::App& app, const CLI::ParseError& error, const char* first_word) {
  std::vector<std::string> known;
  if (app.get_subcommands().empty()) {
    if (first_word[0] == '-') return error.what();
    for (const Command& command : kCommands) known.emplace_back(command.name);
    return with_suggestion(fmt::format("there is no command '{}'", first_word), first_word, known);
  }
  const CLI::App& command = *app.get_subcommands()[0];
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  for (const std::string& word : command.remaining()) {
    const std::string flag = word.substr(0, word.find('='));
    if (flag.size() > 2 && flag.starts_with("--"))
      return with_suggestion(fmt::format("there is no option {}", flag), flag, known);
  }
  if (command.get_option_no_throw("trace") != nullptr && !command.remaining().empty() &&
      import::is_foreign(command.remaining()[0]))
    return "it takes one path; to read several files as one job, give their folder";
  return error.what();
}

// Before the options are read, so that a wrong one is reported once.
void join_ranks(const std::vector<std::string>& words) {
  if (words.empty()) return;
  const auto* command = std::ranges::find(kCommands, words[0], &Command::name);
  if (command == kCommands.end() || !command->is_shared) return;
  output::clean_up_on_signals();  // before MPI starts its threads
  const std::string why_alone = rank_group().join(shell_command(words));
  if (!why_alone.empty()) say("the work is not divided among the ranks: " + why_alone);
}

cluster::ExitStatus run(int argc, char** argv) {
  join_ranks({argv + 1, argv + argc});
  CLI::App app("Furrow traces programs that run on CPUs and GPUs.", "furrow");
  app.set_version_flag("--version", "furrow " FURROW_VERSION_STRING);
  app.require_subcommand(0, 1);
  Action chosen;
  for (const Command& command : kCommands) {
    CLI::App* options = app.add_subcommand(command.name, command.purpose);
    options->callback([&chosen, action = command.define(*options)] { chosen = action; });
  }

  try {
    app.parse(argc, argv);
    if (chosen) return {chosen()};
  } catch (const CLI::Success& request) {
    return {rank_group().is_first() ? app.exit(request) : 0};
  } catch (const CLI::ParseError& error) {
    return wrong_usage(app, explain(app, error, argv[1]));
  }
  std::cerr << app.help();
  return {kWrongUsage};
}

}  // namespace
}  // namespace furrow::cli

int main(int argc, char** argv) {
  furrow::cluster::ExitStatus outcome;
  try {
    outcome = furrow::cli::run(argc, argv);
  } catch (const std::exception& error) {
    outcome = {furrow::cli::kFailure, error.what()};
  }
  return furrow::cli::rank_group().leave(std::move(outcome), furrow::cli::say);
}
