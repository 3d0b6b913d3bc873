// The notation of the save_*.hpp files, and the types that they share. Part of Furrow; MIT licence.
#pragma once

#include <rocprofiler-sdk/rocprofiler.h>

#include <cereal/cereal.hpp>
#include <cereal/types/common.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <rocprofiler-sdk/cxx/details/mpl.hpp>
#include <string>
#include <vector>

// For a copy of cereal that was moved to another namespace.
#ifndef ROCPROFILER_SDK_CEREAL_NAMESPACE_BEGIN
#define ROCPROFILER_SDK_CEREAL_NAMESPACE_BEGIN namespace cereal {
#endif
#ifndef ROCPROFILER_SDK_CEREAL_NAMESPACE_END
#define ROCPROFILER_SDK_CEREAL_NAMESPACE_END }
#endif

// Heads a function that saves `data` to `ar`.
#define FURROW_SAVE(Type)     \
  template <typename Archive> \
  void save(Archive& ar, const Type& data)

// Save up to eight members, each under its own name. Their order is the binary archives' format.
#define FURROW_FIELDS(...) FURROW_FIELDS_OF(data, __VA_ARGS__)
#define FURROW_FIELDS_OF(of, ...) \
  FURROW_FIELDS_N(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0)(of, __VA_ARGS__)
#define FURROW_FIELDS_N(a, b, c, d, e, f, g, h, count, ...) FURROW_FIELDS_##count
#define FURROW_FIELDS_1(of, name) ar(make_nvp(#name, furrow_details::saved(of.name)))
#define FURROW_FIELDS_2(of, name, ...) FURROW_FIELDS_1(of, name), FURROW_FIELDS_1(of, __VA_ARGS__)
#define FURROW_FIELDS_3(of, name, ...) FURROW_FIELDS_1(of, name), FURROW_FIELDS_2(of, __VA_ARGS__)
#define FURROW_FIELDS_4(of, name, ...) FURROW_FIELDS_1(of, name), FURROW_FIELDS_3(of, __VA_ARGS__)
#define FURROW_FIELDS_5(of, name, ...) FURROW_FIELDS_1(of, name), FURROW_FIELDS_4(of, __VA_ARGS__)
#define FURROW_FIELDS_6(of, name, ...) FURROW_FIELDS_1(of, name), FURROW_FIELDS_5(of, __VA_ARGS__)
#define FURROW_FIELDS_7(of, name, ...) FURROW_FIELDS_1(of, name), FURROW_FIELDS_6(of, __VA_ARGS__)
#define FURROW_FIELDS_8(of, name, ...) FURROW_FIELDS_1(of, name), FURROW_FIELDS_7(of, __VA_ARGS__)

ROCPROFILER_SDK_CEREAL_NAMESPACE_BEGIN

namespace furrow_details {

// A copy, since a bit-field has no address. cereal knows std::string, and no other string.
template <typename T>
auto saved(const T& value) {
  if constexpr (::rocprofiler::sdk::mpl::is_string_type<T>::value) {
    return std::string{::rocprofiler::sdk::mpl::impl::text_of(value)};
  } else {
    return value;
  }
}

}  // namespace furrow_details

FURROW_SAVE(rocprofiler_address_t) { FURROW_FIELDS(handle); }
FURROW_SAVE(rocprofiler_agent_id_t) { FURROW_FIELDS(handle); }
FURROW_SAVE(rocprofiler_context_id_t) { FURROW_FIELDS(handle); }
FURROW_SAVE(rocprofiler_counter_id_t) { FURROW_FIELDS(handle); }
FURROW_SAVE(rocprofiler_queue_id_t) { FURROW_FIELDS(handle); }
FURROW_SAVE(hsa_agent_t) { FURROW_FIELDS(handle); }
FURROW_SAVE(rocprofiler_dim3_t) { FURROW_FIELDS(x, y, z); }

FURROW_SAVE(rocprofiler_correlation_id_t) {
  FURROW_FIELDS(internal);
  ar(make_nvp("external", data.external.value));
}

FURROW_SAVE(rocprofiler_kernel_dispatch_info_t) {
  FURROW_FIELDS(size, agent_id, queue_id, kernel_id, dispatch_id);
  FURROW_FIELDS(private_segment_size, group_segment_size, workgroup_size, grid_size);
}

ROCPROFILER_SDK_CEREAL_NAMESPACE_END
