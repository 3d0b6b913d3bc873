// Asynchronous copies.
#pragma once

namespace furrow::sdk::device {

void watch_copies();

}  // namespace furrow::sdk::device
