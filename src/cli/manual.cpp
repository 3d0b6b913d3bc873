#include <fmt/format.h>
#include <furrow/version.h>

#include "cli/usage.h"

namespace furrow::cli {
namespace {

constexpr std::string_view kManualStart = R"(.nh
.ad l
.SH NAME
furrow \- trace programs that run on CPUs and GPUs
.SH SYNOPSIS
.B furrow
.I COMMAND
.RI [ OPTION ]...
.RI [ OPERAND ]...
.br
.B furrow \-\-version
.SH DESCRIPTION
.B furrow record
runs a program and writes its trace, which is a folder.
Other commands read that trace, also if the program was killed.
Each command takes
.BR \-\-help .
.SH COMMANDS
)";

constexpr std::string_view kManualEnd = R"(.SH EXIT STATUS
.B record
ends as its command ended.
The others give 0 on success, 1 on failure and 2 on wrong usage.
.SH ENVIRONMENT
.TP
.B FURROW_SHM_DIR
Where a recording keeps its rings, if not in
.IR /dev/shm .
.SH EXAMPLES
.nf
furrow record \-o run.furrow \-\- ./program
furrow diagnose run.furrow
furrow report run.furrow \-o run.html
.fi
.SH SEE ALSO
The full manual is in
.I share/doc/furrow
under the folder that
.B furrow config \-\-prefix
prints.
)";

std::string roff(std::string_view text) {
  std::string out = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': out += "\\e"; break;
      case '-': out += "\\-"; break;
      case '\'': out += "\\(aq"; break;
      case '`': out += "\\(ga"; break;
      case '\n': out += ' '; break;
      default: out += letter;
    }
  }
  return out;
}

std::string roff_term(const OptionUsage& option) {
  std::string term;
  for (const std::string& flag : option.flags)
    term += fmt::format("{}\\fB{}\\fR", term.empty() ? "" : ", ", roff(flag));
  if (option.value.empty()) return term;
  return fmt::format("{}{}\\fI{}\\fR", term, term.empty() ? "" : " ", roff(option.value));
}

std::string roff_entry(const OptionUsage& option) {
  std::string text = option.help + ".";
  if (!option.choices.empty()) {
    text += fmt::format(" {} of: {}.", option.takes_list() ? "Any" : "One",
                        fmt::join(option.choices, ", "));
  }
  if (!option.by_default.empty()) text += fmt::format(" The default is {}.", option.by_default);
  if (option.is_required && !option.flags.empty()) text += " Required.";
  return fmt::format(".TP\n{}\n{}\n", roff_term(option), roff(text));
}

std::string roff_section(const CommandUsage& command) {
  std::string synopsis = fmt::format("furrow {} [OPTION]...", command.name);
  std::string entries;
  for (const OptionUsage& operand : command.operands) {
    if (command.runs_program) {
      synopsis += fmt::format(" -- {}...", operand.value);
    } else {
      synopsis += operand.is_required ? " " + operand.value : " [" + operand.value + "]";
    }
    entries += roff_entry(operand);
  }
  for (const OptionUsage& option : command.options) {
    if (option.flags.back() != "--help") entries += roff_entry(option);
  }
  return fmt::format(".SS {}\n{}.\n{}", roff(synopsis), roff(command.purpose), entries);
}

}  // namespace

Action define_manual(CLI::App& app) {
  return [&app] {
    std::string page = ".TH FURROW 1 \"\" \"Furrow " FURROW_VERSION_STRING "\"\n";
    page += kManualStart;
    for (const CommandUsage& command : usage_of_commands(*app.get_parent()))
      page += roff_section(command);
    page += kManualEnd;
    fmt::print("{}", page);
    return 0;
  };
}

}  // namespace furrow::cli
