#include "import/rocprofv3/results.h"

#include "import/amd/events.h"
#include "import/limits.h"

namespace furrow::import::rocprofv3 {
namespace {

uint64_t handle_in(const JsonValue& id) { return id["handle"].word(id.word()); }

std::string_view text_in(const JsonValue& value, size_t most_bytes = kMaxTagBytes) {
  return value.string().substr(0, std::min(value.string().find('\0'), most_bytes));
}

}  // namespace

void Results::for_each(std::string_view landmark,
                       const std::function<void(const JsonValue&)>& visit) {
  if (!json_.enter('[')) return json_.skip();
  while (const JsonValue* element = json_.next_element(landmark)) visit(*element);
}

void Results::read() {
  constexpr uint64_t kGpu = 2;
  constexpr size_t kMostSymbolBytes = 64 << 10;
  while (const std::optional<std::string> key = json_.next_key()) {
    if (key == "metadata") {
      read_metadata(json_.take());
    } else if (key == "agents") {
      for_each("node_id", [&](const JsonValue& agent) {
        if (agent["type"].word() != kGpu || gpus_.size() == kMostThreads) return;
        const std::string_view product = text_in(agent["product_name"]);
        gpus_[handle_in(agent["id"])] = {
            static_cast<int32_t>(agent["logical_node_type_id"].word(gpus_.size()) & INT32_MAX),
            std::string(product.empty() ? text_in(agent["name"]) : product)};
      });
    } else if (key == "kernel_symbols") {
      for_each("kernel_id", [&](const JsonValue& symbol) {
        std::string_view name = text_in(symbol["kernel_name"], kMostSymbolBytes);
        if (name.empty()) return;
        if (name.ends_with(".kd")) name.remove_suffix(3);
        symbols_[symbol["kernel_id"].word()] = texts_.add(nullptr, name);
      });
    } else if (key == "strings" && json_.enter('{')) {
      read_strings();
    } else if ((key == "buffer_records" || key == "callback_records") && json_.enter('{')) {
      read_records();
    } else {
      json_.skip();
    }
  }
}

void Results::read_metadata(const JsonValue& metadata) {
  facts_.pid = metadata["pid"].integer().value_or(0);
  for (const JsonValue& word : metadata["command"])
    facts_.command.emplace_back(text_in(word, kMaxNameBytes));
  const JsonValue& config = metadata["config"];
  facts_.rank = amd::rank_of(config["mpi_rank"].word(), config["mpi_size"].word());
  recording_.host = text_in(metadata["node"]["hostname"]);
  for (const char* key : {"init_time", "fini_time"}) {
    if (const Time time = metadata[key].integer().value_or(0); time > 0) recording_.extend_to(time);
  }
}

void Results::read_strings() {
  constexpr size_t kMostKinds = 256;
  constexpr size_t kMostOperationsOfKind = 4096;
  while (const std::optional<std::string> key = json_.next_key()) {
    if (key == "buffer_records") {
      for_each("kind", [&](const JsonValue& json) {
        if (kinds_.size() == kMostKinds) return;
        Kind& kind = kinds_.emplace_back(std::string(text_in(json["kind"])));
        for (const JsonValue& operation : json["operations"]) {
          if (kind.operations.size() < kMostOperationsOfKind)
            kind.operations.emplace_back(text_in(operation));
        }
      });
    } else if (key == "marker_api") {
      for_each("key", [&](const JsonValue& message) {
        const LabelId text = texts_.add(nullptr, text_in(message["value"], kMaxNameBytes));
        records_.add({0, static_cast<int64_t>(message["key"].word())},
                     {static_cast<uint64_t>(Record::kMessage), static_cast<uint64_t>(text)});
      });
    } else {
      json_.skip();
    }
  }
}

void Results::read_records() {
  constexpr auto kLists = std::to_array<std::pair<std::string_view, Record>>({
      {"kernel_dispatch", Record::kKernel},
      {"memory_copy", Record::kCopy},
      {"memory_allocation", Record::kAllocation},
      {"scratch_memory", Record::kScratch},
  });
  while (const std::optional<std::string> key = json_.next_key()) {
    const auto* known =
        std::ranges::find(kLists, *key, &std::pair<std::string_view, Record>::first);
    if (known != kLists.end() || key->ends_with("_api")) {
      for_each("correlation_id", [&](const JsonValue& json) {
        add_record(known != kLists.end() ? known->second : Record::kCall, json,
                   json["thread_id"].word());
      });
    } else if (key == "counter_collection") {
      for_each("dispatch_data", [&](const JsonValue& json) {
        recording_.left_out("kernels' readings of hardware counters");
        add_record(Record::kCountedKernel, json["dispatch_data"], json["thread_id"].word());
      });
    } else {
      for_each("record", [&](const JsonValue& /*json*/) {
        recording_.left_out("records of kinds that a trace has no place for, such as PC samples");
      });
    }
  }
}

void Results::add_record(Record record, const JsonValue& json, uint64_t thread) {
  const std::optional<Time> start = json["start_timestamp"].integer();
  const std::optional<Time> end = json["end_timestamp"].integer();
  // The SDK writes 0 where it could not get a time.
  if (start.value_or(0) == 0 || !end) return recording_.unreadable("they have no time");
  const auto add = [&](std::initializer_list<uint64_t> own) {
    records_.add({0, static_cast<int64_t>(json["correlation_id"]["internal"].word()), 0, 1},
                 {static_cast<uint64_t>(record), json["kind"].word(), json["operation"].word(),
                  thread, static_cast<uint64_t>(*start), static_cast<uint64_t>(*end)},
                 own);
  };
  if (record == Record::kCall) return add({});
  if (record == Record::kCopy) {
    return add(
        {handle_in(json["src_agent_id"]), handle_in(json["dst_agent_id"]), json["bytes"].word()});
  }
  if (record == Record::kAllocation || record == Record::kScratch) {
    return add(
        {handle_in(json["agent_id"]), handle_in(json["address"]), json["allocation_size"].word()});
  }
  has_dispatches_ = has_dispatches_ || record == Record::kKernel;
  const JsonValue& info = json["dispatch_info"];
  const JsonValue& grid = info["grid_size"];
  const JsonValue& group = info["workgroup_size"];
  add({handle_in(info["agent_id"]), handle_in(info["queue_id"]), info["dispatch_id"].word(),
       info["kernel_id"].word(), grid["x"].word(), grid["y"].word(), grid["z"].word(),
       group["x"].word(), group["y"].word(), group["z"].word(), info["private_segment_size"].word(),
       info["group_segment_size"].word()});
}

}  // namespace furrow::import::rocprofv3
