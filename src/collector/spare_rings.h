#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/session_folder.h"

namespace furrow::collector {

// Disposes of the files of rings whose processes have ended. Where many processes come and go, it
// empties some and gives them the names under which the next rings will be set up, which spares
// those processes making a file and reserving its memory.
class SpareRings {
 public:
  // Whether there is the room to keep the start of a spent ring until it is disposed of.
  [[nodiscard]] static bool are_affordable(const SessionFolder& session);

  // No snapshot may need them any longer.
  void dispose_of(const std::vector<std::string>& names, const SessionFolder& session);

 private:
  uint32_t next_number_ = 0;
};

}  // namespace furrow::collector
