// Where one process's results go.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "rocprofiler/rocprofv3/job.h"
#include "rocprofiler/rocprofv3/path_keys.h"
#include "rocprofiler/rocprofv3/records.h"

namespace furrow::rocprofv3 {

class Files {
 public:
  // A process whose names another has `taken` gets its pid added to them. So does a rank its
  // number, if the names belong to another rank with a rocprofv3 of its own.
  Files(const Records& records, std::set<std::string>& taken);

  // For an ending such as "results.json". Makes the folders on the way.
  [[nodiscard]] std::filesystem::path path_of(const std::string& ending) const;
  void announce(const std::filesystem::path& written) const;

  const PathKeys keys;

 private:
  std::string start_;
  bool is_quiet_;
};

// A new folder for the trace, on the disk that the results go to. Throws an Error.
std::filesystem::path make_scratch_folder(const Job& job);

}  // namespace furrow::rocprofv3
