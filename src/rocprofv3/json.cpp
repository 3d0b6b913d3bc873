#include <fmt/format.h>

#include "base/text.h"
#include "export/text_sink.h"
#include "rocprofv3/json_metadata.h"
#include "rocprofv3/writers.h"

namespace furrow::rocprofv3 {
namespace {

Json tally_json(const Tally& tally) {
  const bool fits = tally.squares <= ~uint64_t{0};
  return {{"count", tally.count},
          {"sum", tally.sum},
          {"sqr", fits ? Json(static_cast<uint64_t>(tally.squares))
                       : Json(static_cast<double>(tally.squares))},
          {"min", tally.min},
          {"max", tally.max},
          {"mean", tally.mean()},
          {"stddev", tally.deviation()},
          {"variance", tally.variance()}};
}

// Whatever may be long is written piece by piece.
class JsonWriter {
 public:
  JsonWriter(Records& records, exporting::Output& output) : records_(records), out_(output) {}

  void write(const Statistics& statistics, const Files& files) {
    out_ << R"({"rocprofiler-sdk-tool":[{"metadata":)" << text_of(metadata_of(records_, files));
    list("agents", [&] {
      for (const auto& agent : records_.agents.all()) item() << text_of(json_of(agent->info));
    });
    out_ << R"(,"counters":[])";
    strings();
    list("code_objects", [&] { code_objects(); });
    list("kernel_symbols", [&] { kernel_symbols(); });
    list("host_functions", [&] { no_host_function(); });
    list("summary", [&] { summary(statistics); });
    out_ << R"(,"callback_records":{"counter_collection":[]})"
         << R"(,"buffer_records":{"pc_sample_host_trap":[],"rocdecode_api":[])";
    for (const TableSpec& spec : kTables) {
      list(lowered(std::string(spec.title)),
           [&] { records_.for_each(spec.table, [&](const Record& each) { record(each); }); });
    }
    out_ << "}}]}\n";
    out_.flush();
  }

 private:
  // Only the user's paths can be other than UTF-8.
  static std::string text_of(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  }

  template <typename Fill>
  void list(std::string_view key, Fill fill, std::string_view before = ",") {
    out_ << before << "\n\"" << key << "\":[";
    separator_ = "";
    fill();
    out_ << ']';
    separator_ = ",\n";
  }

  exporting::TextSink& item() { return out_ << std::exchange(separator_, ",\n"); }

  void string_entry(uint64_t key, std::string_view value) {
    text_.clear();
    append_json_string(text_, value);
    item() << R"({"key":)" << key << R"(,"value":)" << text_ << '}';
  }

  void strings() {
    out_ << R"(,"strings":{"callback_records":)" << text_of(callback_names())
         << R"(,"buffer_records":)" << text_of(buffer_names());
    list("marker_api", [&] {
      records_.for_each(Table::kMarker,
                        [&](const Record& each) { string_entry(each.correlation, each.name); });
    });
    out_ << R"(,"pc_sample_instructions":[],"pc_sample_comments":[],"att_filenames":[])"
         << R"(,"code_object_snapshot_filenames":[],"counters":{"dimension_ids":[]})";
    list(
        "external",
        [&] {
          for (const auto& [name, id] : records_.new_name_ids) string_entry(id, name);
        },
        R"(,"correlation_id":{)");
    out_ << "}}";
  }

  // These lists are indexed by id, so an id that is not in use has a blank entry, as 0 does.
  template <typename Value, typename Describe>
  void indexed(std::map<uint64_t, Value> Image::* values, uint64_t Image::Ids::* offset,
               Describe describe) {
    const std::string blank = text_of(describe(0, Value{}, Image{}));
    item() << blank;
    uint64_t next = 1;
    for (const auto& [index, image] : records_.images) {
      for (const auto& [own_id, value] : image.*values) {
        const uint64_t id = image.offset.*offset + own_id;
        for (; next <= id; ++next)
          item() << (next == id ? text_of(describe(id, value, image)) : blank);
      }
    }
  }

  void code_objects() {
    indexed(&Image::code_objects, &Image::Ids::code_object,
            [&](uint64_t id, const CodeObject& object, const Image& /*image*/) {
              rocprofiler_callback_tracing_code_object_load_data_t data{};
              data.uri = object.uri.c_str();
              if (id == 0) return json_of(data);
              data.size = sizeof data;
              data.code_object_id = id;
              data.agent_id = records_.agents.of_device(object.device).id;
              data.load_base = object.base;
              data.load_size = object.bytes;
              return json_of(data);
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
              Json json = json_of(data);
              json["formatted_kernel_name"] = id == 0 ? "" : names.formatted(records_.job);
              json["demangled_kernel_name"] = names.demangled;
              json["truncated_kernel_name"] = names.truncated();
              return json;
            });
  }

  void no_host_function() {
    Json json =
        json_of(rocprofiler_callback_tracing_code_object_host_kernel_symbol_register_data_t{});
    for (const char* form : {"formatted", "demangled", "truncated"})
      json[fmt::format("{}_host_function_name", form)] = "";
    item() << text_of(json);
  }

  void summary(const Statistics& statistics) {
    for (const TableSpec& spec : kTables) {
      const TableStatistics& table = statistics[spec.table];
      if (table.total.count == 0) continue;
      std::string totals = text_of(tally_json(table.total));
      totals.pop_back();  // the object goes on
      item() << R"({"domain":")" << spec.title << R"(","stats":)" << totals;
      list("operations", [&] {
        for (const auto& [name, tally] : table.by_name)
          item() << text_of({{"key", name}, {"value", tally_json(tally)}});
      });
      out_ << "}}";
    }
  }

  void number(std::string_view key, uint64_t value) { out_ << ",\"" << key << "\":" << value; }
  void handle(std::string_view key, uint64_t value) {
    out_ << ",\"" << key << R"(":{"handle":)" << value << '}';
  }
  void sizes(std::string_view key, uint64_t x, uint64_t y, uint64_t z) {
    out_ << ",\"" << key << R"(":{"x":)" << x << R"(,"y":)" << y << R"(,"z":)" << z << '}';
  }

  void record(const Record& record) {
    const Sort& sort = record.sort;

    item() << R"({"size":)" << spec_of(sort.table).record_bytes;
    number("kind", sort.kind);
    number("operation", sort.operation);
    number("thread_id", record.thread);
    out_ << R"(,"correlation_id":{"internal":)" << record.correlation;
    number("external", record.is_renamed ? records_.new_name_ids.find(record.name)->second : 0);
    out_ << '}';
    number("start_timestamp", record.start_ns);
    number("end_timestamp", record.end_ns);
    details(record);
    out_ << '}';
  }

  void details(const Record& record) {
    using enum Arg;
    switch (record.sort.table) {
      case Table::kKernel:
        out_ << R"(,"dispatch_info":{"size":)" << sizeof(rocprofiler_kernel_dispatch_info_t);
        handle("agent_id", record.agent->id.handle);
        handle("queue_id", record.queue);
        number("kernel_id", record.kernel_id);
        number("dispatch_id", record[kDispatchId]);
        number("private_segment_size", record[kPrivateBytes]);
        number("group_segment_size", record[kGroupBytes]);
        sizes("workgroup_size", record[kGroupX], record[kGroupY], record[kGroupZ]);
        sizes("grid_size", record[kGridX], record[kGridY], record[kGridZ]);
        out_ << '}';
        break;
      case Table::kCopy:
        handle("dst_agent_id", record.agent->id.handle);
        handle("src_agent_id", record.source->id.handle);
        number("bytes", record[kBytes]);
        break;
      case Table::kAllocation:
        handle("agent_id", record.is_free() ? 0 : record.agent->id.handle);
        out_ << fmt::format(R"(,"address":"{:#018x}")", record[kAddress]);
        number("allocation_size", record.is_free() ? 0 : record[kBytes]);
        break;
      case Table::kScratch:
        handle("agent_id", record.agent->id.handle);
        handle("queue_id", record.queue);
        number("flags", 0);
        break;
      default: break;
    }
  }

  Records& records_;
  exporting::TextSink out_;
  std::string_view separator_;
  std::string text_;
};

}  // namespace

void write_json_file(Records& records, const Statistics& statistics, const Files& files) {
  const std::filesystem::path path = files.path_of("results.json");
  exporting::Output output(path, records.trace);
  JsonWriter(records, output).write(statistics, files);
  output.commit();
  files.announce(path);
}

}  // namespace furrow::rocprofv3
