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

LoadedObjects::LoadedObjects(LoaderCounts earlier) : capacity_(LoaderCounts::now().loads) {
  objects_ = static_cast<LoadedObject*>(map_zeros(capacity_ * sizeof(LoadedObject)));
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
  if (objects_ != nullptr) munmap(objects_, capacity_ * sizeof(LoadedObject));
}

}  // namespace furrow::probe
