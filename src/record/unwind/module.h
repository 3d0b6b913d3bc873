#pragma once

#include <memory>
#include <string>

#include "base/file.h"

namespace furrow::unwind {

// A program's or a library's file, or the vDSO. All processes that map it share one.
class Module {
 public:
  // As the process sees it, with no " (deleted)". The vDSO's is "[vdso]".
  [[nodiscard]] const std::string& path() const { return path_; }
  // The very file that is mapped, whatever is at its path now. It is closed if that one could not
  // be had. Other threads may read it with pread or mmap.
  [[nodiscard]] const File& file() const { return file_; }

 private:
  std::string path_;
  File file_;
};

// Opens each file once. A module lasts as long as this does, and stays in its place.
class Modules {};

}  // namespace furrow::unwind
