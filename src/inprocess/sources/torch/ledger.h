// What is known of a process's groups, and of the collectives that they have begun. PyTorch's
// objects are only keys here. It takes a lock, as PyTorch does several times for each collective.
#pragma once

#include <string_view>

#include "inprocess/sources/torch/waits.h"

namespace furrow::torch::ledger {

// The ranks of a group meet under a path of prefixes in a store, which no other group has. So that
// path is the group's name on all of them.
void add_store(const void* store, std::string_view prefix, const void* parent);
// Whether it is that of `init_process_group`.
bool is_default(const void* store);
// Returns its number, or 0 if the store has no prefix.
uint64_t add_group(const void* group, const void* store, uint64_t size);

// Gives it its group and sequence. Unless that is null, it reduces a bucket of gradients.
Collective add_collective(const void* group, const void* work, Collective collective,
                          const void* reducer, const void* bucket);
// Each is given once.
Collective take_of_work(const void* work);
Collective take_of_bucket(const void* bucket);
// The earliest whose bucket has not been taken, which is left there.
Collective next_of_reducer(const void* reducer);
void forget_reducer(const void* reducer);

}  // namespace furrow::torch::ledger
