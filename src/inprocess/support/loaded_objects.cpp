#include "inprocess/support/loaded_objects.h"

#include <algorithm>
#include <new>

#include "inprocess/support/system.h"

namespace furrow {

LoaderCounts LoaderCounts::now() {
  LoaderCounts counts;
  walk_loader_list([&counts](const dl_phdr_info& info) {
    counts = {info.dlpi_adds, info.dlpi_subs};
    return true;
  });
  return counts;
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
LoadedObjects::LoadedObjects(LoaderCounts earlier) : capacity_(LoaderCounts::now().loads) {
  const size_t bytes = capacity_ * sizeof(LoadedObject);
  objects_ = static_cast<LoadedObject*>(bytes <= few_.size() ? few_.data() : map_zeros(bytes));
  if (objects_ == nullptr) return;
  find_module([this](const Module& module) {
    new (&objects_[size_++]) LoadedObject(module);
    return size_ == capacity_;
  });
  fresh_ = std::min<size_t>(capacity_ - earlier.loads, size_);
}

LoadedObjects::~LoadedObjects() {
  const size_t bytes = capacity_ * sizeof(LoadedObject);
  if (objects_ != nullptr && bytes > few_.size()) munmap(objects_, bytes);
}

}  // namespace furrow
