#pragma once

#include "sdk/context.h"

namespace furrow::sdk {

// Only one context at a time may count dispatches.
bool conflicts_with_active_context(Context& context);

}  // namespace furrow::sdk
