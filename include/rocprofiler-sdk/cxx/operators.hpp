// Comparisons of handles, agents and dimensions. Part of Furrow; MIT licence.
#pragma once

#include <rocprofiler-sdk/agent.h>

#include <rocprofiler-sdk/cxx/details/handles.hpp>
#include <tuple>

namespace rocprofiler::sdk::operators {

// What each type is compared by.
template <typename Handle>
uint64_t key(Handle id) {
  static_assert(sizeof(Handle) == sizeof(uint64_t), "a handle is one 64-bit word");
  return id.handle;
}
inline uint64_t key(const rocprofiler_agent_v0_t& agent) { return agent.id.handle; }
inline auto key(rocprofiler_dim3_t size) {
  __extension__ using Volume = unsigned __int128;  // three factors of 32 bits
  return std::tuple{Volume{size.x} * size.y * size.z, size.x, size.y, size.z};
}

template <typename Handle>
bool equal(Handle a, Handle b) {
  return operators::key(a) == operators::key(b);
}
template <typename Handle>
bool less(Handle a, Handle b) {
  return operators::key(a) < operators::key(b);
}

}  // namespace rocprofiler::sdk::operators

#define FURROW_SDK_COMPARE(Type, op)                                                   \
  inline bool operator op(Type a, Type b) {                                            \
    return rocprofiler::sdk::operators::key(a) op rocprofiler::sdk::operators::key(b); \
  }
#define FURROW_SDK_ORDER(Type) \
  FURROW_SDK_COMPARE(Type, ==) \
  FURROW_SDK_COMPARE(Type, !=) \
  FURROW_SDK_COMPARE(Type, <)  \
  FURROW_SDK_COMPARE(Type, <=) \
  FURROW_SDK_COMPARE(Type, >)  \
  FURROW_SDK_COMPARE(Type, >=)
FURROW_SDK_EACH_HANDLE(FURROW_SDK_ORDER)
FURROW_SDK_ORDER(const rocprofiler_agent_v0_t&)
FURROW_SDK_ORDER(rocprofiler_dim3_t)
#undef FURROW_SDK_ORDER
#undef FURROW_SDK_COMPARE
