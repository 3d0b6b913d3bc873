#include "sources/cuda/physical_memory.h"

#include <pthread.h>
#include <search.h>

#include <cstdlib>

namespace furrow::cuda::physical_memory {
namespace {

// On libc's tree, since there is no C++ runtime here.
template <typename Value>
class SharedMap {
 public:
  // `change` gets the key's value, which is zero if it had none, and says whether to keep it.
  template <typename Change>
  void update(uint64_t key, Change change) {
    pthread_mutex_lock(&mutex_);
    Entry wanted{key, {}};
    if (auto* const* node = static_cast<Entry**>(tfind(&wanted, &root_, compare))) {
      if (!change((*node)->value)) erase(*node);
    } else if (change(wanted.value)) {
      insert(wanted);
    }
    pthread_mutex_unlock(&mutex_);
  }

 private:
  struct Entry {
    uint64_t key;
    Value value;
  };

  static int compare(const void* left, const void* right) {
    const uint64_t first = static_cast<const Entry*>(left)->key;
    const uint64_t second = static_cast<const Entry*>(right)->key;
    return first < second ? -1 : static_cast<int>(first != second);
  }

  void insert(const Entry& entry) {
    auto* const kept = static_cast<Entry*>(std::malloc(sizeof entry));
    if (kept == nullptr) return;
    *kept = entry;
    if (tsearch(kept, &root_, compare) == nullptr) std::free(kept);
  }

  void erase(Entry* entry) {
    tdelete(entry, &root_, compare);
    std::free(entry);
  }

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  void* root_ = nullptr;
};

constinit SharedMap<uint64_t> users;    // by handle
constinit SharedMap<Mapping> mappings;  // by address

}  // namespace

void create(uint64_t handle) {
  users.update(handle, [](uint64_t& count) { return ++count != 0; });
}

void retain(uint64_t handle) {
  users.update(handle, [](uint64_t& count) {
    if (count != 0) ++count;
    return count != 0;
  });
}

bool release(uint64_t handle) {
  bool is_gone = false;
  users.update(handle, [&](uint64_t& count) {
    is_gone = count == 1;
    if (count != 0) --count;
    return count != 0;
  });
  return is_gone;
}

void map(uint64_t address, Mapping mapping) {
  retain(mapping.handle);
  mappings.update(address, [&](Mapping& kept) {
    kept = mapping;
    return true;
  });
}

Mapping take_mapping(uint64_t address) {
  Mapping taken{};
  mappings.update(address, [&](const Mapping& kept) {
    taken = kept;
    return false;
  });
  return taken;
}

}  // namespace furrow::cuda::physical_memory
