// The commands and options as plain data, for the manual and the shells' completions.
#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"

namespace furrow::cli {

struct OptionUsage {
  std::vector<std::string> flags;  // none for an operand
  std::string value;               // such as TIME, or "" if it takes none
  std::vector<std::string> choices;
  std::string help;
  std::string by_default;
  bool is_required = false;

  [[nodiscard]] bool takes_path() const { return value == "PATH" || value == "TRACE"; }
  [[nodiscard]] bool takes_list() const { return value == "LIST"; }
};

struct CommandUsage {
  std::string name;
  std::string purpose;
  std::vector<OptionUsage> options;
  std::vector<OptionUsage> operands;
  bool runs_program = false;  // which is its last operand, after --
};

std::vector<CommandUsage> usage_of_commands(const CLI::App& furrow);

}  // namespace furrow::cli
