// The keys, such as %pid%, that -o and -d may hold.
#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <utility>
#include <vector>

namespace furrow::rocprofv3 {

class PathKeys {
 public:
  PathKeys(uint32_t pid, const std::vector<std::string>& command);

  // What a key brings in is not searched for further keys.
  [[nodiscard]] std::string expand(const std::string& text) const;

 private:
  void add_arguments(const std::vector<std::string>& command);

  std::vector<std::pair<std::string, std::string>> values_;  // long keys before their short forms
};

// From the MPI launcher's variables: -1 and 0 without one.
int mpi_rank();
int mpi_size();

}  // namespace furrow::rocprofv3
