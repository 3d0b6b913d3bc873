// Sends profiles between the readers. See analysis/serialize.h.
#pragma once

#include "analysis/diagnose/samples/profile.h"
#include "analysis/serialize.h"

namespace furrow::analysis {

FURROW_SERIALIZE(Tally, ns, samples)
FURROW_SERIALIZE(Profile, entries)

}  // namespace furrow::analysis
