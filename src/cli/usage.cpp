#include "cli/usage.h"

#include <cctype>

namespace furrow::cli {
namespace {

// CLI11 writes a type and then what its validators say, as in TEXT:{text,csv}.
void take_value(OptionUsage& usage, const std::string& type) {
  usage.value = type.substr(0, type.find(':'));
  const size_t open = type.find('{');
  if (open != std::string::npos) {
    usage.choices = CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',');
  }
  if (usage.value == "TEXT") usage.value = usage.choices.empty() ? "PATH" : "WORD";
}

OptionUsage usage_of(const CLI::Option& option) {
  OptionUsage usage;
  for (const std::string& name : option.get_snames()) usage.flags.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) usage.flags.push_back("--" + name);
  if (option.get_items_expected_max() != 0) take_value(usage, option.get_type_name());
  if (usage.flags.empty()) {
    usage.value = option.get_name();
    for (char& letter : usage.value) letter = static_cast<char>(std::toupper(letter));
  }
  usage.help = option.get_description();
  usage.by_default = option.get_default_str();
  usage.is_required = option.get_required();
  return usage;
}

}  // namespace

std::vector<CommandUsage> usage_of_commands(const CLI::App& furrow) {
  std::vector<CommandUsage> commands;
  for (const CLI::App* app : furrow.get_subcommands({})) {
    CommandUsage& command = commands.emplace_back();
    command.name = app->get_name();
    command.purpose = app->get_description();
    command.runs_program = app->get_positionals_at_end();
    for (const CLI::Option* option : app->get_options()) {
      if (option->get_group().empty()) continue;  // hidden
      (option->nonpositional() ? command.options : command.operands).push_back(usage_of(*option));
    }
  }
  return commands;
}

}  // namespace furrow::cli
