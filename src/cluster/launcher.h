// Tells from the environment whether this process is one of several that share a command.
#pragma once

#include <string>
#include <vector>

#include "model/rank.h"

namespace furrow::cluster {

inline constexpr const char* kMpiVariable = "FURROW_MPI";

struct Launch {
  Rank rank;
  std::vector<std::string> libraries;  // of MPI, to be tried in turn; none if it is to work alone
  std::string why_alone;               // empty where nobody would expect otherwise
};

Launch find_launch();

}  // namespace furrow::cluster
