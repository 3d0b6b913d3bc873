// Allocations and frees: from regions, from pools, and of virtual memory's handles.
#pragma once

namespace furrow::sdk::device {

void watch_allocations();

}  // namespace furrow::sdk::device
