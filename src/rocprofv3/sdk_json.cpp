#include "rocprofv3/sdk_json.h"

#include <cereal/archives/json.hpp>
#include <rocprofiler-sdk/cxx/serialization.hpp>
#include <sstream>

namespace furrow::rocprofv3 {
namespace {

template <typename Value>
Json saved_as_json(const Value& value) {
  std::ostringstream text;
  cereal::JSONOutputArchive{text}(cereal::make_nvp("value", value));
  return Json::parse(text.str())["value"];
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
