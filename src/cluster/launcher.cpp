#include "cluster/launcher.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
#include <string_view>

namespace furrow::cluster {
namespace {

std::string_view value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

bool is_set(const char* variable) { return !value_of(variable).empty(); }

std::vector<std::string> libraries_of_launcher() {
  if (!is_set("OMPI_COMM_WORLD_RANK") && is_set("PMI_RANK")) {
    return {"libmpi.so.12", "libmpich.so.12", "libmpi_cray.so.12"};
  }
  if (is_set("OMPI_COMM_WORLD_RANK") || is_set("PMIX_RANK")) return {"libmpi.so.40"};
  return {};
}

// If the parent is the rank, then the other ranks may never run Furrow, and MPI_Init would wait for
// them. A launcher's daemon does not have the variables that it sets, or cannot be looked into.
bool has_rank_of_parent() {
  const std::string parent = fmt::format("/proc/{}/", getppid());
  std::string name;
  std::getline(std::ifstream(parent + "comm"), name);
  if (name.starts_with("hydra_")) return false;  // srun may have given it a rank of its own

  std::ifstream file(parent + "environ");
  std::set<std::string> settings;
  for (std::string setting; std::getline(file, setting, '\0');) settings.insert(setting);
  const auto is_inherited = [&](const char* variable) {
    return settings.contains(fmt::format("{}={}", variable, value_of(variable)));
  };
  const auto* ours = std::ranges::find_if(kRankVariables, is_set, &RankVariables::number);
  return is_inherited(ours->number) && is_inherited(ours->of);
}

}  // namespace

Launch find_launch() {
  const Rank rank = rank_in_environment();
  const std::string_view chosen = value_of(kMpiVariable);
  if (!rank.is_known() || rank.of < 2 || chosen == "off") return {rank, {}, ""};
  if (!chosen.empty() && chosen != "on") return {rank, {std::string(chosen)}, ""};

  const bool has_other_programs = value_of("OMPI_NUM_APP_CTX") > "1";
  if (chosen.empty() && (has_other_programs || has_rank_of_parent())) {
    return {rank,
            {},
            fmt::format("the launcher started another program; if every rank runs this command, "
                        "set {}=on",
                        kMpiVariable)};
  }
  Launch launch{rank, libraries_of_launcher(), ""};
  if (launch.libraries.empty()) {
    launch.why_alone = "the launcher offers no MPI; give srun --mpi=pmix or --mpi=pmi2";
  }
  return launch;
}

}  // namespace furrow::cluster
