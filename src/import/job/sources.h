// Finds the files of a job, and their format by their content.
#pragma once

#include <deque>
#include <filesystem>
#include <vector>

#include "base/file.h"
#include "import/format.h"

namespace furrow::import {

// It is gone when this object is, and its path holds only in this process.
class UnnamedFile {
 public:
  // Throws an Error if it cannot be made.
  explicit UnnamedFile(const std::filesystem::path& folder);

  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] const File& file() const { return file_; }

 private:
  File file_;
};

struct Source {
  std::filesystem::path name;  // as the user knows it
  std::filesystem::path path;  // the same, or of a plain copy
  const Format* format = nullptr;
  bool is_cut = false;  // in making that copy
};

struct Sources {
  std::vector<Source> files;
  std::vector<std::filesystem::path> unreadable;  // in a folder, and named as the others are
  std::deque<UnnamedFile> copies;
};

// Whether it is for an importer, as opposed to a trace or something that the reader will refuse.
bool is_foreign(const std::filesystem::path& path);
// Of such a path: whether it is a file or has them in it, as opposed to only in its folders.
bool is_one_job(const std::filesystem::path& path);
bool holds_traces(const std::filesystem::path& folder);

// A folder stands for those of its files that are of a known format. Throws an Error that says what
// to give instead, unless there are some and all are of one format.
Sources find_sources(const std::vector<std::filesystem::path>& paths,
                     const std::filesystem::path& scratch);

}  // namespace furrow::import
