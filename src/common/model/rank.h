// A process's place in a parallel job, as its launcher tells it.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace furrow {

inline constexpr uint32_t kMostRanks = 1 << 24;

// Aligned so that a ring's owner can store it in one step.
struct alignas(8) Rank {
  static constexpr uint32_t kNone = ~0U;

  [[nodiscard]] constexpr bool is_known() const { return number != kNone; }
  [[nodiscard]] constexpr bool is_possible() const {
    return number < kMostRanks && of <= kMostRanks;
  }

  uint32_t number = kNone;
  uint32_t of = 0;  // 0 where the launcher does not say
};

// The names of a launcher's variables. Those that it lacks are empty.
struct Launcher {
  const char* number;
  const char* of;
  const char* on_this_node;    // how many ranks are
  const char* job;             // several, with spaces between: together they tell jobs apart
  const char* proof = "";      // without this one, `number` means something else
  bool is_convention = false;  // programs set these for themselves, too
};

// The first that is set holds, so launchers come before the schedulers that they may run under.
inline constexpr auto kLaunchers = std::to_array<Launcher>({
    {"FURROW_RANK", "FURROW_SIZE", "FURROW_LOCAL_SIZE", ""},
    {"RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE",
     "TORCHELASTIC_RUN_ID MASTER_ADDR MASTER_PORT SLURM_JOB_ID", "TORCHELASTIC_RUN_ID"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
     "PMIX_NAMESPACE OMPI_MCA_ess_base_jobid OMPI_MCA_orte_precondition_transports"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE", "MPIRUN_ID"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS",
     "PMI_JOBID I_MPI_HYDRA_UUID FLUX_JOB_ID PALS_APID SLURM_JOB_ID SLURM_RESTART_COUNT"},
    {"PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_SIZE", "PALS_APID"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "", "FLUX_JOB_ID"},
    // A batch script has SLURM_PROCID too, but is no step.
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "", "SLURM_JOB_ID SLURM_STEP_ID SLURM_RESTART_COUNT",
     "SLURM_STEP_NUM_TASKS"},
    {"PMIX_RANK", "", "", "PMIX_NAMESPACE"},
    {"RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "MASTER_ADDR MASTER_PORT", "MASTER_ADDR", true},
});

// Holds the id of a step of Slurm's that is only the user's interactive shell.
inline constexpr const char* kShellStepVariable = "FURROW_SHELL_STEP";

// Empty if it is not set.
inline std::string_view text_in_variable(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? text : "";
}

// Rank::kNone unless it holds a number that a rank or a size could be.
inline uint32_t number_in_variable(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr || *text < '0' || *text > '9') return Rank::kNone;
  char* end = nullptr;
  const unsigned long value = std::strtoul(text, &end, 10);
  return *end == '\0' && value <= kMostRanks ? static_cast<uint32_t>(value) : Rank::kNone;
}

inline Rank rank_given_by(const Launcher& launcher) {
  if (*launcher.proof != '\0' && std::getenv(launcher.proof) == nullptr) return {};
  const uint32_t number = number_in_variable(launcher.number);
  const uint32_t of = number_in_variable(launcher.of);
  if (number >= kMostRanks || number >= of) return {};
  return {number, of == Rank::kNone ? 0 : of};
}

// Null if this process is no rank.
inline const Launcher* launcher_in_environment() {
  const std::string_view step = text_in_variable("SLURM_STEP_ID");
  const bool is_in_shell = !step.empty() && step == text_in_variable(kShellStepVariable);
  for (const Launcher& launcher : kLaunchers) {
    if (is_in_shell && std::strcmp(launcher.number, "SLURM_PROCID") == 0) continue;
    if (rank_given_by(launcher).is_known()) return &launcher;
  }
  return nullptr;
}

inline Rank rank_in_environment() {
  const Launcher* launcher = launcher_in_environment();
  return launcher != nullptr ? rank_given_by(*launcher) : Rank{};
}

}  // namespace furrow
