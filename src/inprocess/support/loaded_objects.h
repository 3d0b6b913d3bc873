#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "inprocess/support/loaded_object.h"

namespace furrow {

// How often the loader has added and removed an object.
struct LoaderCounts {
  static LoaderCounts now();

  uint64_t loads = 0;
  uint64_t unloads = 0;
};

// A copy of the loader's list, since dlopen may not be called while walking the list itself.
class LoadedObjects {
 public:
  explicit LoadedObjects(LoaderCounts earlier = {});
  LoadedObjects(const LoadedObjects&) = delete;
  LoadedObjects& operator=(const LoadedObjects&) = delete;
  ~LoadedObjects();

  [[nodiscard]] std::span<const LoadedObject> all() const { return {objects_, size_}; }

  // All that were loaded after `earlier`. Some older ones too, if a dlopen has failed meanwhile or
  // a library has come and gone.
  [[nodiscard]] std::span<const LoadedObject> fresh() const { return all().last(fresh_); }

 private:
  // Room for those of a small program, whose start a mapping would slow.
  alignas(LoadedObject) std::array<std::byte, 10 * sizeof(LoadedObject)> few_;
  LoadedObject* objects_ = nullptr;
  size_t capacity_ = 0;
  size_t size_ = 0;
  size_t fresh_ = 0;
};

}  // namespace furrow
