#include "rocprofv3/sdk_json.h"

#include <rocprofiler-sdk/cxx/details/save_agents.hpp>
#include <rocprofiler-sdk/cxx/details/save_gpu.hpp>
#include <rocprofiler-sdk/cxx/details/save_tracing.hpp>

namespace furrow::rocprofv3 {
namespace {

template <typename Value>
Json saved_as_json(const Value& value);

// In place of cereal's archive for JSON, whose RapidJSON does not compile with Clang 19.
struct JsonArchive {
  template <typename... Values>
  void operator()(const Values&... values) {
    (add(values), ...);
  }

  template <typename Value>
  void add(const cereal::NameValuePair<Value>& member) {
    json[member.name] = saved_as_json(member.value);
  }
  template <typename Value>
  void add(const cereal::SizeTag<Value>& /*size*/) {
    json = Json::array();
  }
  template <typename Value>
  void add(const Value& item) {
    json.push_back(saved_as_json(item));
  }

  Json json;
};

template <typename Value>
Json saved_as_json(const Value& value) {
  if constexpr (std::is_scalar_v<Value> || std::is_same_v<Value, std::string>) {
    return value;
  } else if constexpr (requires { value.capacity(); }) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(saved_as_json(item));
    return list;
  } else {
    JsonArchive archive;
    cereal::save(archive, value);
    return std::move(archive.json);
  }
}

}  // namespace

Json json_of(const rocprofiler_agent_t& agent) { return saved_as_json(agent); }
Json json_of(const rocprofiler_callback_tracing_code_object_load_data_t& object) {
  return saved_as_json(object);
}
Json json_of(const rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t& kernel) {
  return saved_as_json(kernel);
}
Json json_of(
    const rocprofiler_callback_tracing_code_object_host_kernel_symbol_register_data_t& function) {
  return saved_as_json(function);
}

Json callback_names() { return saved_as_json(rocprofiler::sdk::get_callback_tracing_names()); }
Json buffer_names() { return saved_as_json(rocprofiler::sdk::get_buffer_tracing_names()); }

}  // namespace furrow::rocprofv3
