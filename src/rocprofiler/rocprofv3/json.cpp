#include <fmt/format.h>

#include "base/text.h"
#include "rocprofiler/rocprofv3/sdk_json.h"
#include "rocprofiler/rocprofv3/writers.h"

namespace furrow::rocprofv3 {
namespace {

void add_durations(JsonWriter& json, const Durations& durations) {
  json.add("count", durations.count).add("sum", durations.sum);
  durations.squares <= ~uint64_t{0} ? json.add("sqr", static_cast<uint64_t>(durations.squares))
                                    : json.add("sqr", static_cast<double>(durations.squares));
  json.add("min", durations.min).add("max", durations.max).add("mean", durations.mean());
  json.add("stddev", durations.deviation()).add("variance", durations.variance());
}

// One process's entry in upstream's results.json.
class ResultsJson {
 public:
  ResultsJson(Records& records, JsonWriter& json) : records_(records), json_(json) {}

  void write(const Statistics& statistics, const Files& files) {
    json_.add("metadata", [&] { add_metadata(json_, records_, files); });
    json_.add("agents", records_.agents.all(),
              [&](const auto& agent) { add_fields(json_, agent->info); });
    empty_lists({"counters"});
    json_.add("strings", [&] { strings(); });
    json_.add_list("code_objects", [&] { code_objects(); });
    json_.add_list("kernel_symbols", [&] { kernel_symbols(); });
    json_.add_list("host_functions", [&] { json_.item([&] { no_host_function(); }); });
    json_.add_list("summary", [&] { summary(statistics); });
    json_.add("callback_records", [&] { empty_lists({"counter_collection"}); });
    json_.add("buffer_records", [&] {
      empty_lists({"pc_sample_host_trap", "rocdecode_api"});
      for (const TableSpec& spec : kTables)
        add_records(lowered(spec.title), spec.table, [&](const Record& each) { record(each); });
    });
  }

 private:
  void empty_lists(std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) json_.add_list(key, [] {});
  }

  template <typename Describe>
  void add_records(std::string_view key, Table table, Describe describe) {
    json_.add_list(key, [&] {
      records_.for_each(table, [&](const Record& each) { json_.item([&] { describe(each); }); });
    });
  }

  void strings() {
    add_kind_names(json_);
    add_records("marker_api", Table::kMarker, [&](const Record& each) {
      json_.add("key", each.correlation).add("value", each.name);
    });
    empty_lists({"pc_sample_instructions", "pc_sample_comments", "att_filenames",
                 "code_object_snapshot_filenames"});
    json_.add("counters", [&] { empty_lists({"dimension_ids"}); });
    json_.add("correlation_id", [&] {
      json_.add("external", records_.new_name_ids,
                [&](const auto& name) { json_.add("key", name.second).add("value", name.first); });
    });
  }

  // These lists are indexed by id, so an id that is not in use has a blank entry, as 0 does.
  template <typename Value, typename Describe>
  void indexed(std::map<uint64_t, Value> Image::* values, uint64_t Image::Ids::* offset,
               Describe describe) {
    const auto blank = [&] { describe(0, Value{}, Image{}); };
    json_.item(blank);
    uint64_t next = 1;
    for (const auto& numbered : records_.images) {
      const Image& image = numbered.second;
      for (const auto& entry : image.*values) {
        const uint64_t id = image.offset.*offset + entry.first;
        for (; next <= id; ++next)
          json_.item([&] { next == id ? describe(id, entry.second, image) : blank(); });
      }
    }
  }

  void code_objects() {
    indexed(&Image::code_objects, &Image::Ids::code_object,
            [&](uint64_t id, const CodeObject& object, const Image& /*image*/) {
              rocprofiler_callback_tracing_code_object_load_data_t data{};
              data.uri = object.uri.c_str();
              if (id == 0) return add_fields(json_, data);
              data.size = sizeof data;
              data.code_object_id = id;
              data.agent_id = records_.agents.of_device(object.device).id;
              data.load_base = object.base;
              data.load_size = object.bytes;
              add_fields(json_, data);
            });
  }

  void kernel_symbols() {
    indexed(&Image::kernels, &Image::Ids::kernel,
            [&](uint64_t id, const KernelSymbol& kernel, const Image& image) {
              const KernelNames names{kernel.symbol, kernel.demangled};
              rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t data{};
              const std::string descriptor = id == 0 ? "" : names.descriptor();
              data.size = id == 0 ? 0 : sizeof data;
              data.kernel_id = id;
              data.code_object_id =
                  kernel.code_object == 0 ? 0 : image.offset.code_object + kernel.code_object;
              data.kernel_name = descriptor.c_str();
              data.sgpr_count = static_cast<uint32_t>(kernel.sgprs);
              data.arch_vgpr_count = static_cast<uint32_t>(kernel.vgprs);
              data.accum_vgpr_count = static_cast<uint32_t>(kernel.accumulation_vgprs);
              data.kernel_address.handle = kernel.address;
              add_fields(json_, data);
              json_.add("formatted_kernel_name", id == 0 ? "" : names.formatted(records_.job));
              json_.add("demangled_kernel_name", names.demangled);
              json_.add("truncated_kernel_name", names.truncated());
            });
  }

  void no_host_function() {
    add_fields(json_,
               rocprofiler_callback_tracing_code_object_host_kernel_symbol_register_data_t{});
    for (const char* form : {"formatted", "demangled", "truncated"})
      json_.add(fmt::format("{}_host_function_name", form), "");
  }

  void summary(const Statistics& statistics) {
    for (const TableSpec& spec : kTables) {
      const TableStatistics& table = statistics[spec.table];
      if (table.total.count == 0) continue;
      const auto stats = [&] {
        add_durations(json_, table.total);
        json_.add("operations", table.by_name, [&](const auto& name) {
          json_.add("key", name.first).add("value", name.second, add_durations);
        });
      };
      json_.item([&] { json_.add("domain", spec.title).add("stats", stats); });
    }
  }

  void handle(std::string_view key, uint64_t value) {
    json_.add(key, [&] { json_.add("handle", value); });
  }
  void sizes(std::string_view key, uint64_t x, uint64_t y, uint64_t z) {
    json_.add(key, [&] { json_.add("x", x).add("y", y).add("z", z); });
  }

  void record(const Record& record) {
    using enum Arg;
    const RecordType& type = record.type;
    json_.add("size", spec_of(type.table).record_bytes).add("kind", uint64_t{type.kind});
    json_.add("operation", type.operation).add("thread_id", record.thread);
    json_.add("correlation_id", [&] {
      json_.add("internal", record.correlation);
      json_.add("external",
                record.is_renamed ? records_.new_name_ids.find(record.name)->second : 0);
    });
    json_.add("start_timestamp", record.start_ns).add("end_timestamp", record.end_ns);
    switch (type.table) {
      case Table::kKernel: json_.add("dispatch_info", [&] { dispatch(record); }); break;
      case Table::kCopy:
        handle("dst_agent_id", record.agent->id.handle);
        handle("src_agent_id", record.source->id.handle);
        json_.add("bytes", record[kBytes]);
        break;
      case Table::kAllocation:
        handle("agent_id", record.is_free() ? 0 : record.agent->id.handle);
        json_.add("address", fmt::format("{:#018x}", record[kAddress]));
        json_.add("allocation_size", record.is_free() ? 0 : record[kBytes]);
        break;
      case Table::kScratch:
        handle("agent_id", record.agent->id.handle);
        handle("queue_id", record.queue);
        json_.add("flags", 0);
        break;
      default: break;
    }
  }

  void dispatch(const Record& record) {
    using enum Arg;
    json_.add("size", sizeof(rocprofiler_kernel_dispatch_info_t));
    handle("agent_id", record.agent->id.handle);
    handle("queue_id", record.queue);
    json_.add("kernel_id", record.kernel_id).add("dispatch_id", record[kDispatchId]);
    json_.add("private_segment_size", record[kPrivateBytes]);
    json_.add("group_segment_size", record[kGroupBytes]);
    sizes("workgroup_size", record[kGroupX], record[kGroupY], record[kGroupZ]);
    sizes("grid_size", record[kGridX], record[kGridY], record[kGridZ]);
  }

  Records& records_;
  JsonWriter& json_;
};

}  // namespace

void write_json_file(Records& records, const Statistics& statistics, const Files& files) {
  const std::filesystem::path path = files.path_of("results.json");
  output::Output output(path, records.trace);
  JsonWriter::write_compact(output, [&](JsonWriter& json) {
    json.add_list("rocprofiler-sdk-tool",
                  [&] { json.item([&] { ResultsJson(records, json).write(statistics, files); }); });
  });
  output.commit();
  files.announce(path);
}

}  // namespace furrow::rocprofv3
