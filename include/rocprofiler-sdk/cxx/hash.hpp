// std::hash for handles. Unordered containers need operators.hpp too. Part of Furrow; MIT licence.
#pragma once

#include <cstddef>
#include <functional>
#include <rocprofiler-sdk/cxx/details/handles.hpp>

namespace rocprofiler::sdk::hash {

template <typename Handle>
struct handle_hasher {
  static_assert(sizeof(Handle) == sizeof(uint64_t), "a handle is one 64-bit word");
  size_t operator()(Handle id) const noexcept { return id.handle; }
};

}  // namespace rocprofiler::sdk::hash

#define FURROW_SDK_HASH(Handle)                                              \
  template <>                                                                \
  struct std::hash<Handle> : rocprofiler::sdk::hash::handle_hasher<Handle> { \
    using parent_type = rocprofiler::sdk::hash::handle_hasher<Handle>;       \
  };
FURROW_SDK_EACH_HANDLE(FURROW_SDK_HASH)
#undef FURROW_SDK_HASH
