// Puts the runtime's timestamps on the host's clocks.
#pragma once

#include <cstdint>

#include "inprocess/sources/amd/device/hsa_abi.h"

namespace furrow::amd {

class HostClock {
 public:
  // Compares the clocks, unless it has lately.
  void refresh(uint64_t now_ns);

  // In CLOCK_MONOTONIC. A device's clock drifts, so the times are moved to lie within `bounds`.
  [[nodiscard]] hsa::Times from_runtime(hsa::Times ticks, hsa::Times bounds) const;

  [[nodiscard]] hsa::Times to_boot_time(hsa::Times monotonic) const {
    return {monotonic.start + boot_lead_, monotonic.end + boot_lead_};
  }

 private:
  [[nodiscard]] uint64_t to_ns(uint64_t ticks) const;

  uint64_t refreshed_ns_ = 0;
  uint64_t frequency_ = 0;
  // Over CLOCK_MONOTONIC, modulo 2^64.
  uint64_t runtime_lead_ = 0;
  uint64_t boot_lead_ = 0;
};

}  // namespace furrow::amd
