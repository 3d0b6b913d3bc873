// How Furrow's operations and names read in OTF2's terms.
#pragma once

#include <otf2/otf2.h>

#include <optional>
#include <string_view>

#include "trace/label.h"

namespace furrow::exporting::otf2 {

struct Nature {
  OTF2_Paradigm paradigm;
  OTF2_RegionRole role;
};

// Device work is of whichever runtime the trace has.
inline constexpr OTF2_Paradigm kOfDevices = OTF2_PARADIGM_UNKNOWN;

Nature nature_of(const trace::Label& label);

// For a mark named as in "collective: MPI_Iallreduce". None if OTF2 has no word for it.
std::optional<OTF2_CollectiveOp> collective_in(std::string_view name);

struct SourceLine {
  std::string_view file;  // empty if the name tells of none
  uint32_t line = 0;
};

// From a name such as "parallel @ solve (a.c:42)".
SourceLine source_line_in(std::string_view name);

}  // namespace furrow::exporting::otf2
