#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>

#include "base/file.h"

namespace furrow::launch {

// The supervisor shares the program's standard error, for its warnings and its summary. If that is
// a pipe, its reader must still see the end once the program has closed it. So the supervisor then
// lets go too, and opens the pipe again when it has something to say.
class ErrorPipe {
 public:
  ErrorPipe();

  [[nodiscard]] bool needs_watching() const { return is_held_; }
  // Call it now and then.
  void follow(pid_t program);

  // Standard error is the pipe again, if anybody still reads that.
  void reopen() const;
  // The same, for the time of a call.
  void borrow(const std::function<void()>& write) const;

 private:
  [[nodiscard]] bool is_at(const std::filesystem::path& path) const;
  bool is_open_in(pid_t program);

  struct stat pipe_{};
  bool is_held_ = false;
  std::filesystem::path seen_as_ = "2";  // among the program's descriptors
  int looks_without_ = 0;
  File handle_;  // which is not a writer
};

}  // namespace furrow::launch
