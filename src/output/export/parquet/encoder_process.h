// Apache Arrow runs in a program of its own. It is slow to load, and may need a newer C++ runtime
// than the one that `furrow` has loaded.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <span>
#include <string>

#include "base/file.h"

namespace furrow::output::columns {

class EncoderProcess {
 public:
  // Its errors start with `failure`.
  EncoderProcess(std::string argument, std::string failure);
  EncoderProcess(const EncoderProcess&) = delete;
  EncoderProcess& operator=(const EncoderProcess&) = delete;
  ~EncoderProcess();

  void send(std::span<const std::byte> bytes);
  // Waits for its end, and returns what it printed.
  std::string finish();

 private:
  int wait();

  std::string failure_;
  File socket_;  // its input, its output and its errors
  pid_t pid_ = 0;
};

}  // namespace furrow::output::columns
