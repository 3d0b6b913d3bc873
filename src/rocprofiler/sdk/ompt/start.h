// The SDK as the OpenMP runtime's one tool.
#pragma once

namespace furrow::sdk::ompt {

// For a runtime that a tool woke during start-up.
void send_entry_points_if_early();

// Tells tools of the end of everything that is still open, and leaves the runtime running. If it
// never reported at all, tells the user why that may be.
void leave_runtime();

}  // namespace furrow::sdk::ompt
