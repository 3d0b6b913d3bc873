// What can be told about a command before it runs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace furrow::launch {

// Carries the status that a shell gives for the same failure.
class CannotRun : public Error {
 public:
  CannotRun(const std::string& name, int error);
  // The loader has refused it, and has said why.
  explicit CannotRun(const std::string& name)
      : Error("{} did not start, so any earlier trace is kept", name), exit_status_(127) {}
  [[nodiscard]] int exit_status() const { return exit_status_; }

 private:
  int exit_status_;
};

// Searches PATH as a shell does. Throws CannotRun.
std::filesystem::path find_program(const std::string& name);

// If the loader will not put Furrow's library into this program: its name, and why.
std::optional<std::string> obstacle_to_tracing(const std::filesystem::path& program);

// Whether a program that the command names is linked to a ROCTx that the loader finds. Furrow's is
// then kept out of LD_LIBRARY_PATH, which comes before a program's RUNPATH and the system's
// folders.
bool finds_own_roctx(const std::vector<std::string>& command);

}  // namespace furrow::launch
