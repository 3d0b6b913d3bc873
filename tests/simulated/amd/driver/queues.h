#pragma once

#include <memory>

#include "engine.h"

namespace bed {

// Each takes from `resource`, and leaves in it, the words that it shares with the runtime.
std::unique_ptr<Engine> make_compute_queue(std::span<std::byte> ring, HsaQueueResource& resource);
std::unique_ptr<Engine> make_copy_queue(std::span<std::byte> ring, HsaQueueResource& resource);

}  // namespace bed
