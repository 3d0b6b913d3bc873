// Memory of every node is the process's own, at the same address for the host and the GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace bed {

// The driver's allocation that holds an address; empty if there is none.
std::span<const std::byte> allocation_at(uint64_t address);

// Changes whenever an address may have come to mean something else.
uint64_t frees_so_far();

}  // namespace bed
