// A process's place in a parallel job, as its launcher tells it.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>

namespace furrow {

inline constexpr uint32_t kMostRanks = 1 << 24;

struct Rank {
  static constexpr uint32_t kNone = ~0U;

  [[nodiscard]] constexpr bool is_known() const { return number != kNone; }
  [[nodiscard]] constexpr bool is_possible() const {
    return number < kMostRanks && of <= kMostRanks;
  }

  uint32_t number = kNone;
  uint32_t of = 0;  // 0 where the launcher does not say
};

struct RankVariables {
  const char* number;
  const char* of;
};

// The first that is set holds, so launchers come before the schedulers that they may run under.
inline constexpr auto kRankVariables = std::to_array<RankVariables>({
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
});

inline Rank rank_in_environment() {
  const auto number_in = [](const char* variable) {
    const char* text = std::getenv(variable);
    if (text == nullptr || *text < '0' || *text > '9') return Rank::kNone;
    char* end = nullptr;
    const unsigned long value = std::strtoul(text, &end, 10);
    return *end == '\0' && value <= kMostRanks ? static_cast<uint32_t>(value) : Rank::kNone;
  };
  for (const RankVariables& variables : kRankVariables) {
    const Rank rank{number_in(variables.number), number_in(variables.of)};
    if (rank.is_possible()) return rank;
  }
  return {};
}

}  // namespace furrow
