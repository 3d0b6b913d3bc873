// The keys, such as %pid%, that -o and -d may hold.
#pragma once

#include <cstdint>
#include <ctime>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "trace/read/trace.h"

namespace furrow::rocprofv3 {

class PathKeys {
 public:
  // `variables` has the process's own values. For any other, it is taken to have rocprofv3's.
  PathKeys(const trace::Process& process, std::map<std::string, std::string> variables);

  // What a key brings in is not searched for further keys.
  [[nodiscard]] std::string expand(const std::string& text) const;

  // -1 and 0 if the process is no rank.
  const int rank;
  const int size;

 private:
  void add_arguments(const std::vector<std::string>& command);

  std::map<std::string, std::string> variables_;
  std::vector<std::pair<std::string, std::string>> values_;  // long keys before their short forms
};

// The names of the variables that the keys in a text stand for.
std::set<std::string> variables_in(const std::string& text);

}  // namespace furrow::rocprofv3
