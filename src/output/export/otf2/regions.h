// How Furrow's domains and roles read in OTF2's terms.
#pragma once

#include <otf2/otf2.h>

#include <optional>

#include "trace/format/label.h"

namespace furrow::output::otf2 {

struct RegionKind {
  OTF2_Paradigm paradigm;
  OTF2_RegionRole role;
};

// Stands for the paradigm of device work, until it is known which runtime the trace has.
inline constexpr OTF2_Paradigm kOfDevices = OTF2_PARADIGM_UNKNOWN;

RegionKind region_kind_of(const trace::Label& label);

// None if OTF2 has no word for it.
std::optional<OTF2_CollectiveOp> collective_of(Detail detail);

}  // namespace furrow::output::otf2
