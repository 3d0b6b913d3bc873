#pragma once

#include "cluster/team.h"

namespace furrow::cli {

// Those who run this command. Only `summary`, `diagnose` and `export` are ever run by several.
inline cluster::Team& team() {
  static cluster::Team instance;
  return instance;
}

}  // namespace furrow::cli
