#include "rocprofiler/rocprofv3/sdk_json.h"

#include <utf8/checked.h>

#include <rocprofiler-sdk/cxx/details/save_agents.hpp>
#include <rocprofiler-sdk/cxx/details/save_gpu.hpp>
#include <rocprofiler-sdk/cxx/details/save_tracing.hpp>

namespace furrow::rocprofv3 {
namespace {

// In place of cereal's archive for JSON, which does not compile with Clang 19.
struct JsonArchive {
  template <typename... Values>
  void operator()(const cereal::NameValuePair<Values>&... members) {
    ((json.item(members.name), save(members.value)), ...);
  }

  template <typename Value>
  void save(const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      json.item(static_cast<std::underlying_type_t<Value>>(value));
    } else if constexpr (std::is_arithmetic_v<Value>) {
      json.item(value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
      json.item(as_text(value));
    } else if constexpr (requires { value.begin(); }) {
      json.list([&] {
        for (const auto& item : value) save(item);
      });
    } else {
      json.item([&] { cereal::save(*this, value); });
    }
  }

  JsonWriter& json;
};

struct FlatArchive {
  template <typename... Values>
  void operator()(const cereal::NameValuePair<Values>&... members) {
    (save(members.name, members.value), ...);
  }

  template <typename Value>
  void save(const std::string& name, const Value& value) {
    if constexpr (std::is_integral_v<Value>) {
      fields[name] = std::conditional_t<std::is_signed_v<Value>, int64_t, uint64_t>{value};
    } else if constexpr (std::is_same_v<Value, std::string>) {
      fields[name] = value;
    } else if constexpr (requires { value.Value; }) {  // a union of bit-fields and their word
      save(name, value.Value);
    } else if constexpr (std::is_same_v<Value, rocprofiler_dim3_t>) {
      for (const auto& [axis, size] : {std::pair("_x", value.x), {"_y", value.y}, {"_z", value.z}})
        save(name + axis, size);
    }
  }

  FlatFields fields;
};

}  // namespace

template <typename Value>
void add_fields(JsonWriter& json, const Value& value) {
  JsonArchive archive{json};
  cereal::save(archive, value);
}

template void add_fields(JsonWriter&, const rocprofiler_agent_t&);
template void add_fields(JsonWriter&, const rocprofiler_callback_tracing_code_object_load_data_t&);
template void add_fields(
    JsonWriter&, const rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t&);
template void add_fields(
    JsonWriter&,
    const rocprofiler_callback_tracing_code_object_host_kernel_symbol_register_data_t&);

void add_kind_names(JsonWriter& json) {
  JsonArchive{json}(
      cereal::make_nvp("callback_records", rocprofiler::sdk::get_callback_tracing_names()),
      cereal::make_nvp("buffer_records", rocprofiler::sdk::get_buffer_tracing_names()));
}

FlatFields flat_fields_of(const rocprofiler_agent_t& agent) {
  FlatArchive archive;
  cereal::save(archive, agent);
  return std::move(archive.fields);
}

std::string as_text(std::string_view bytes) {
  std::string text;
  utf8::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

}  // namespace furrow::rocprofv3
