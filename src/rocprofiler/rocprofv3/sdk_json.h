// The SDK's own structures as JSON, by the public `save` functions that upstream's files use too.
#pragma once

#include <rocprofiler-sdk/agent.h>
#include <rocprofiler-sdk/callback_tracing.h>

#include <map>
#include <variant>

#include "output/json_writer.h"

namespace furrow::rocprofv3 {

using output::JsonWriter;

// Adds the structure's fields to the open object. sdk_json.cpp lists the structures.
template <typename Value>
void add_fields(JsonWriter& json, const Value& value);

// Each kind of callback and of buffer record, with its operations.
void add_kind_names(JsonWriter& json);

// Those of an agent that are numbers or text, for CSV. Sizes become NAME_x, NAME_y and NAME_z.
using FlatFields = std::map<std::string, std::variant<int64_t, uint64_t, std::string>>;
FlatFields flat_fields_of(const rocprofiler_agent_t& agent);

// With U+FFFD for what is not UTF-8, as a path or an argument may be.
std::string as_text(std::string_view bytes);

}  // namespace furrow::rocprofv3
