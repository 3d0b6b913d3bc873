// Reads arguments as Python's argparse does for upstream.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "rocprofiler/rocprofv3/flags.h"

namespace furrow::rocprofv3 {

struct CommandLine {
  Choices choices;
  std::vector<std::string> command;
  bool asks_for_help = false;
};

// Throws an Error on wrong usage.
CommandLine read_command_line(std::span<char* const> arguments);

std::string help_text();

}  // namespace furrow::rocprofv3
