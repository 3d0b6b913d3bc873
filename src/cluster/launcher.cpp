#include "cluster/launcher.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <string_view>

#include "model/mpi_libraries.h"

namespace furrow::cluster {
namespace {

std::string_view value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

// A variable by which a launcher offers MPI, and the libraries that can take the offer.
struct Offer {
  const char* variable;
  std::vector<std::string> libraries;
};

std::vector<std::string> sonames(bool of_open_mpi) {
  std::vector<std::string> names;
  for (const mpi::KnownLibrary& known : mpi::kKnownLibraries) {
    if (known.is_open_mpi == of_open_mpi) names.emplace_back(known.soname);
  }
  return names;
}

Offer find_offer() {
  for (const Offer& offer :
       {Offer{"OMPI_COMM_WORLD_RANK", sonames(true)}, Offer{"PMI_RANK", sonames(false)},
        Offer{"PMIX_RANK", sonames(true)}}) {
    if (!value_of(offer.variable).empty()) return offer;
  }
  return {};
}

// If the parent is the rank, then the other ranks may never run Furrow, and MPI_Init would wait for
// them. A launcher's daemon does not have the variables that it sets, or cannot be looked into.
bool is_inherited(const char* variable) {
  const std::string parent = fmt::format("/proc/{}/", getppid());
  std::string name;
  std::getline(std::ifstream(parent + "comm"), name);
  if (name.starts_with("hydra_")) return false;  // srun may have given it a rank of its own

  std::ifstream file(parent + "environ");
  const std::string ours = fmt::format("{}={}", variable, value_of(variable));
  for (std::string setting; std::getline(file, setting, '\0');) {
    if (setting == ours) return true;
  }
  return false;
}

}  // namespace

Launch find_launch() {
  const Rank rank = rank_in_environment();
  const std::string_view chosen = value_of(kMpiVariable);
  if (!rank.is_known() || rank.of < 2 || chosen == "off") return {rank, {}, ""};
  if (!chosen.empty() && chosen != "on") return {rank, {std::string(chosen)}, ""};

  const Offer offer = find_offer();
  if (offer.libraries.empty()) {
    return {rank, {}, "the launcher offers no MPI; use mpirun, or srun with --mpi=pmix or pmi2"};
  }
  const bool has_other_programs = value_of("OMPI_NUM_APP_CTX") > "1";
  if (chosen.empty() && (has_other_programs || is_inherited(offer.variable))) {
    return {rank,
            {},
            fmt::format("the launcher started another program; if every rank runs this command, "
                        "set {}=on",
                        kMpiVariable)};
  }
  return {rank, offer.libraries, ""};
}

}  // namespace furrow::cluster
