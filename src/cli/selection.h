// The options of `record` that choose events by name and by time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "common/ring/selection.h"

namespace furrow::cli {

class SelectionOptions {
 public:
  void define(CLI::App& app);

  // Times count from now. Throws CLI::ValidationError.
  [[nodiscard]] ring::Selection settle() const;

 private:
  std::vector<std::string> include_;
  std::vector<std::string> exclude_;
  std::vector<std::string> capture_;
  std::optional<std::string> occurrences_;
  std::optional<std::string> delay_;
  std::optional<std::string> duration_;
};

}  // namespace furrow::cli
