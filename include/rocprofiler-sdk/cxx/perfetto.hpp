// Categories and annotations for the Perfetto SDK's track events. Part of Furrow; MIT licence.
//
// This defines the program's categories. One source file must then have
// PERFETTO_TRACK_EVENT_STATIC_STORAGE().
#pragma once

#include <perfetto.h>

#include <cstdint>
#include <rocprofiler-sdk/cxx/details/mpl.hpp>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#define FURROW_SDK_EACH_CATEGORY(X)         \
  X(hsa_api, "HSA API function")            \
  X(hip_api, "HIP API function")            \
  X(marker_api, "Marker API region")        \
  X(rccl_api, "RCCL API function")          \
  X(openmp, "OpenMP")                       \
  X(kernel_dispatch, "GPU kernel dispatch") \
  X(memory_copy, "Async memory copy")       \
  X(memory_allocation, "Memory Allocation") \
  X(rocdecode_api, "ROCDecode API function")

#define FURROW_SDK_REGISTER(tag, text) ::perfetto::Category(#tag).SetDescription(text),
PERFETTO_DEFINE_CATEGORIES(FURROW_SDK_EACH_CATEGORY(FURROW_SDK_REGISTER));
#undef FURROW_SDK_REGISTER

namespace rocprofiler::sdk {

template <typename Tag>
struct perfetto_category;

#define FURROW_SDK_TAG(tag, text)                    \
  namespace category {                               \
  struct tag {};                                     \
  }                                                  \
  template <>                                        \
  struct perfetto_category<category::tag> {          \
    static constexpr const char* name = #tag;        \
    static constexpr const char* description = text; \
  };
FURROW_SDK_EACH_CATEGORY(FURROW_SDK_TAG)
#undef FURROW_SDK_TAG
#undef FURROW_SDK_EACH_CATEGORY

using perfetto_event_context_t = ::perfetto::EventContext;

// Adds an argument to the event. An empty class that cannot be streamed adds nothing.
template <typename Name, typename Value>
void add_perfetto_annotation(perfetto_event_context_t& ctx, Name&& name,
                             [[maybe_unused]] Value&& value) {
  using T = std::decay_t<Value>;
  static_assert(mpl::is_string_type<Name>::value, "an annotation's name is a string");

  [[maybe_unused]] const auto add = [&] {
    const auto text = mpl::impl::text_of(name);
    auto* annotation = ctx.event()->add_debug_annotations();
    annotation->set_name(text.empty() ? "" : text.data(), text.size());
    return annotation;
  };

  if constexpr (mpl::is_string_type<T>::value) {
    const auto text = mpl::impl::text_of(value);
    add()->set_string_value(text.empty() ? "" : text.data(), text.size());
  } else if constexpr (std::is_same_v<T, bool>) {
    add()->set_bool_value(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    add()->set_double_value(static_cast<double>(value));
  } else if constexpr (std::is_unsigned_v<T>) {
    add()->set_uint_value(value);
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    add()->set_int_value(static_cast<int64_t>(value));
  } else if constexpr (std::is_pointer_v<T>) {
    add()->set_pointer_value(reinterpret_cast<uintptr_t>(value));
  } else if constexpr (mpl::can_stringify<Value>::value) {
    std::ostringstream out;
    out << std::forward<Value>(value);
    add()->set_string_value(out.str());
  } else {
    static_assert(std::is_empty_v<T>, "an annotation of this type needs an operator<<");
  }
}

}  // namespace rocprofiler::sdk
