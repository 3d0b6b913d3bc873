#include "inprocess/sources/torch/ledger.h"

#include <algorithm>

#include "inprocess/support/hash_map.h"
#include "inprocess/support/mutex.h"
#include "inprocess/support/system.h"

namespace furrow::torch::ledger {
namespace {

struct Store {
  uint64_t path;    // a hash
  bool is_first;    // PyTorch numbers its groups from 0
  bool is_default;  // and gives each of their devices a store below that
};

struct Group {
  uint64_t number;
  uint64_t size;
  uint64_t begun;
};

struct Reduction {
  const void* reducer;
  const void* bucket;
  Collective collective;
};

constinit ForkSafeMutex mutex;
constinit HashMap<Store> stores;
constinit const void* class_of_stores = nullptr;  // the virtual table of those with a prefix
constinit HashMap<Group> known_groups;
constinit HashMap<bool> used_paths;
constinit uint64_t restarts = 0;
constinit HashMap<Collective> works;
FURROW_SPARSE constinit std::array<Reduction, 4096> reductions{};  // the earliest first
constinit size_t reduction_count = 0;

uint64_t key_of(const void* object) { return reinterpret_cast<uintptr_t>(object); }

// Another class of store may have the address of one that is gone.
Store store_at(const void* store) {
  const bool has_prefix = store != nullptr && load<const void*>(store) == class_of_stores;
  return has_prefix ? stores.find(key_of(store)) : Store{};
}

std::span<Reduction> open_reductions() { return std::span(reductions).first(reduction_count); }

}  // namespace

void add_store(const void* store, std::string_view prefix, const void* parent) {
  const std::lock_guard lock(mutex);
  class_of_stores = load<const void*>(store);
  const Store above = store_at(parent);
  stores[key_of(store)] = {mix(above.path, hash_of(0, prefix)) | 1, prefix == "0/",
                           above.is_first && (prefix == "cpu/" || prefix == "cuda/")};
}

bool is_default(const void* store) {
  const std::lock_guard lock(mutex);
  return store_at(store).is_default;
}

uint64_t add_group(const void* group, const void* store, uint64_t size) {
  const std::lock_guard lock(mutex);
  const Store its = store_at(store);
  // After `destroy_process_group` the paths come again. All ranks see that, by the default group's.
  if (its.is_default && std::exchange(used_paths[its.path], true)) ++restarts;
  const uint64_t number = its.path == 0 ? 0 : groups::number_from(mix(its.path, restarts));
  known_groups[key_of(group)] = {number, size, 0};
  return number;
}

Collective add_collective(const void* group, const void* work, Collective collective,
                          const void* reducer, const void* bucket) {
  const std::lock_guard lock(mutex);
  Group& known = known_groups[key_of(group)];
  if (known.number == 0) return {};
  collective.group = known.number;
  collective.size = known.size;
  collective.sequence = known.begun++;
  works[key_of(work)] = collective;
  if (bucket != nullptr && reduction_count < reductions.size())
    reductions[reduction_count++] = {reducer, bucket, collective};
  return collective;
}

Collective take_of_work(const void* work) {
  const std::lock_guard lock(mutex);
  const Collective collective = works.find(key_of(work));
  if (collective.group != 0) works.erase(key_of(work), collective);
  return collective;
}

Collective take_of_bucket(const void* bucket) {
  const std::lock_guard lock(mutex);
  const auto open = open_reductions();
  const auto found = std::ranges::find(open, bucket, &Reduction::bucket);
  if (found == open.end()) return {};
  const Collective collective = found->collective;
  std::copy(found + 1, open.end(), found);
  --reduction_count;
  return collective;
}

Collective next_of_reducer(const void* reducer) {
  const std::lock_guard lock(mutex);
  const auto open = open_reductions();
  const auto found = std::ranges::find(open, reducer, &Reduction::reducer);
  return found != open.end() ? found->collective : Collective{};
}

void forget_reducer(const void* reducer) {
  const std::lock_guard lock(mutex);
  reduction_count -= std::ranges::remove(open_reductions(), reducer, &Reduction::reducer).size();
}

}  // namespace furrow::torch::ledger
