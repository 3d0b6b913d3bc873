#include <fmt/format.h>

#include <array>
#include <memory>

#include "cli/usage.h"

namespace furrow::cli {
namespace {

using CommandUsages = std::vector<CommandUsage>;

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string out;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) out += '\\';
    out += letter;
  }
  return out;
}

constexpr std::string_view kBashScript = R"bash(# Completion of furrow, for bash.
_furrow() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} words at
  COMPREPLY=()
  for ((at = 2; at < COMP_CWORD; at++)); do
    [[ ${{COMP_WORDS[at]}} == -- ]] || continue
    ((at + 1 < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
    compopt -o filenames
    return
  done
  # bash makes three words of --flag=value.
  [[ $before != = ]] || before=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ $word != = ]] || word=

  if ((COMP_CWORD == 1)); then
    words='{} --help --version'
  else
    case "${{COMP_WORDS[1]}} $before $word" in
{}    *) return ;;
    esac
  fi
  compopt +o default
  mapfile -t COMPREPLY < <(compgen -P "${{word%"${{word##*,}}"}}" -W "$words" -- "${{word##*,}}")
}}
complete -o default -F _furrow furrow
)bash";

std::string bash_cases(const CommandUsage& command) {
  std::string cases;
  std::vector<std::string> flags;
  for (const OptionUsage& option : command.options) {
    for (const std::string& flag : option.flags) {
      flags.push_back(flag);
      if (option.value.empty() || option.takes_path()) continue;
      cases += fmt::format("    '{} {} '*) words='{}' ;;\n", command.name, flag,
                           fmt::join(option.choices, " "));
    }
  }
  cases += fmt::format("    '{} '*' -'*) words='{}' ;;\n", command.name, fmt::join(flags, " "));
  for (const OptionUsage& operand : command.operands) {
    if (operand.choices.empty()) continue;
    cases +=
        fmt::format("    '{} '*) words='{}' ;;\n", command.name, fmt::join(operand.choices, " "));
  }
  return cases;
}

std::string bash_completion(const CommandUsages& commands) {
  std::vector<std::string> names;
  std::string cases;
  for (const CommandUsage& command : commands) {
    names.push_back(command.name);
    cases += bash_cases(command);
  }
  return fmt::format(kBashScript, fmt::join(names, " "), cases);
}

constexpr std::string_view kZshScript = R"zsh(#compdef furrow
_furrow() {{
  if ((CURRENT == 2)); then
    local -a known=(
{}    )
    _describe command known
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
# This file is either loaded from fpath, or sourced.
if [[ $funcstack[1] == _furrow ]]; then _furrow "$@"; else compdef _furrow furrow; fi
)zsh";

std::string zsh_word(std::string_view text) { return '"' + with_backslashes(text, "\\\"$`") + '"'; }

std::string zsh_action(const OptionUsage& option) {
  if (option.choices.empty()) return option.takes_path() || option.flags.empty() ? "_files" : " ";
  const std::string choices = fmt::format("{}", fmt::join(option.choices, " "));
  return option.takes_list() ? "_sequence compadd - " + choices : "(" + choices + ")";
}

std::string zsh_case(const CommandUsage& command) {
  std::string text = fmt::format("  {}) _arguments -S", command.name);
  const auto add = [&text](const std::string& spec) { text += " \\\n    " + zsh_word(spec); };
  for (const OptionUsage& option : command.options) {
    const std::string help = with_backslashes(option.help, "\\[]:");
    for (const std::string& flag : option.flags) {
      if (option.value.empty()) {
        add(fmt::format("{}[{}]", flag, help));
      } else {
        add(fmt::format("*{}{}[{}]:{}:{}", flag, flag.starts_with("--") ? "=" : "+", help,
                        option.value, zsh_action(option)));
      }
    }
  }
  for (const OptionUsage& operand : command.operands) {
    add(command.runs_program ? "*:::command:_normal"
                             : fmt::format(":{}:{}", operand.value, zsh_action(operand)));
  }
  return text + " ;;\n";
}

std::string zsh_completion(const CommandUsages& commands) {
  std::string names;
  std::string cases;
  for (const CommandUsage& command : commands) {
    names += fmt::format("      {}\n", zsh_word(command.name + ":" + command.purpose));
    cases += zsh_case(command);
  }
  return fmt::format(kZshScript, names, cases);
}

constexpr std::string_view kFishStart = R"fish(# Completion of furrow, for fish.
function __furrow_in
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"; and not contains -- -- $words
end
function __furrow_program
    set -l words (commandline -opc)
    set -l at (contains -i -- -- $words); or return
    set -e words[1..$at]
    set -l line (string escape -- $words) (commandline -ct)
    complete -C "$line"
end
complete -c furrow -a '(__furrow_program)'
complete -c furrow -n '__furrow_in ""' -l version
)fish";

std::string fish_word(std::string_view text) { return "'" + with_backslashes(text, "\\'") + "'"; }

std::string fish_values(const OptionUsage& option) {
  const std::string choices = fmt::format("{}", fmt::join(option.choices, " "));
  if (!option.takes_list() || choices.empty()) return fish_word(choices);
  return fish_word(fmt::format("(__fish_append , {})", choices));
}

std::string fish_completion(const CommandUsages& commands) {
  std::string text(kFishStart);
  for (const CommandUsage& command : commands) {
    text += fmt::format("complete -c furrow -n '__furrow_in \"\"' -f -a {} -d {}\n", command.name,
                        fish_word(command.purpose));
    const std::string start = fmt::format("complete -c furrow -n '__furrow_in {}'", command.name);
    for (const OptionUsage& option : command.options) {
      text += start;
      for (const std::string& flag : option.flags)
        text += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
      if (!option.value.empty())
        text += option.takes_path() ? " -r" : " -x -a " + fish_values(option);
      text += fmt::format(" -d {}\n", fish_word(option.help));
    }
    for (const OptionUsage& operand : command.operands) {
      if (!operand.choices.empty()) text += start + " -f -a " + fish_values(operand) + "\n";
    }
  }
  return text;
}

struct Shell {
  const char* name;
  std::string (*completion)(const CommandUsages&);
};

constexpr std::array kShells = {Shell{"bash", bash_completion}, Shell{"zsh", zsh_completion},
                                Shell{"fish", fish_completion}};

}  // namespace

Action define_completion(CLI::App& app) {
  const auto shell = std::make_shared<std::string>();
  app.add_option("shell", *shell, "The shell that will read it")
      ->transform(one_of(kShells))
      ->required();
  return [&app, shell] {
    fmt::print("{}", row_named(kShells, *shell).completion(usage_of_commands(*app.get_parent())));
    return 0;
  };
}

}  // namespace furrow::cli
