#include "probe/loaded_objects.h"

#include <algorithm>
#include <new>

#include "probe/system.h"

namespace furrow::probe {

LoaderCounts LoaderCounts::now() {
  LoaderCounts counts;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        *static_cast<LoaderCounts*>(data) = {info->dlpi_adds, info->dlpi_subs};
        return 1;
      },
      &counts);
  return counts;
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
LoadedObjects::LoadedObjects(LoaderCounts earlier) : capacity_(LoaderCounts::now().loads) {
  const size_t bytes = capacity_ * sizeof(LoadedObject);
  objects_ = static_cast<LoadedObject*>(bytes <= few_.size() ? few_.data() : map_zeros(bytes));
  if (objects_ == nullptr) return;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* data) {
        auto& self = *static_cast<LoadedObjects*>(data);
        new (&self.objects_[self.size_++]) LoadedObject(*info);
        return self.size_ == self.capacity_ ? 1 : 0;
      },
      this);
  fresh_ = std::min<size_t>(capacity_ - earlier.loads, size_);
}

LoadedObjects::~LoadedObjects() {
  const size_t bytes = capacity_ * sizeof(LoadedObject);
  if (objects_ != nullptr && bytes > few_.size()) munmap(objects_, bytes);
}

}  // namespace furrow::probe
