#include <cstdlib>

#include "rocprofiler/rocprofv3/sdk_json.h"
#include "rocprofiler/rocprofv3/writers.h"

namespace furrow::rocprofv3 {
namespace {

// What upstream says of the hardware services when they are off.
void add_unused_services(JsonWriter& json) {
  for (const char* key :
       {"counter_collection", "rocdecode_api_trace", "advanced_thread_trace", "att_serialize_all"})
    json.add(key, false);
  for (const char* key : {"counters", "kernel_filter_range", "att_param_perfcounters"})
    json.add_list(key, [] {});
  json.add("extra_counters_contents", "").add("att_capability", "");
  json.add("pc_sampling_method", "none").add("pc_sampling_method_value", 0);
  json.add("pc_sampling_unit", "none").add("pc_sampling_unit_value", 0);
  json.add("pc_sampling_interval", 1);
  json.add("att_param_shader_engine_mask", 1).add("att_param_buffer_size", 96 << 20);
  json.add("att_param_simd_select", 15).add("att_param_target_cu", 1);
}

void add_config(JsonWriter& json, const Job& job, const PathKeys& keys) {
  const Choices& choices = job.choices;
  const auto number = [&](std::string_view flag, std::string_view otherwise) {
    return std::strtoull(choices.text(flag, otherwise).c_str(), nullptr, 10);
  };
  const auto add_path = [&](const std::string& key, const std::string& path) {
    json.add(key, as_text(keys.expand(path))).add("raw_" + key, as_text(path));
  };
  const char* scratch = std::getenv("ROCPROF_TMPDIR");
  json.add("mpi_rank", keys.rank).add("mpi_size", keys.size);
  json.add("collection_periods", job.periods, [&](const Period& period) {
    json.add("delay", period.delay_ns).add("duration", period.duration_ns);
    json.add("repeat", period.repeat);
  });
  json.add("kernel_filter_include", as_text(choices.text("kernel-include-regex", ".*")));
  json.add("kernel_filter_exclude", as_text(choices.text("kernel-exclude-regex")));
  json.add("demangle", !job.mangles_kernels).add("truncate", job.truncates_kernels);
  json.add("kernel_rename", job.renames_kernels);
  add_path("output_path", job.directory);
  add_path("output_file", job.prefix);
  add_path("tmp_directory", scratch != nullptr ? scratch : job.directory);
  json.add("perfetto_shmem_size_hint", number("perfetto-shmem-size-hint", "64"));
  json.add("perfetto_buffer_size", number("perfetto-buffer-size", "1048576"));
  json.add("perfetto_buffer_fill_policy", choices.text("perfetto-buffer-fill-policy", "discard"));
  json.add("perfetto_backend", "inprocess");
  json.add("summary", choices.is_on("summary"));
  json.add("summary_per_domain", choices.is_on("summary-per-domain"));
  json.add_list("summary_groups", [&] {
    for (const std::string& group : choices.list("summary-groups")) json.item(as_text(group));
  });
  json.add("summary_unit", choices.text("summary-units", "nsec"));
  json.add("summary_file", as_text(job.summary_file)).add("summary_output", job.has_summary());
  for (const Service& service : kServices)
    json.add(service.config_key, job.kinds.contains(service.kind));
  for (const std::string& format : words_in(flag_named("output-format")->choices, " "))
    json.add(format + "_output", job.writes(format));
  add_unused_services(json);
}

}  // namespace

void add_metadata(JsonWriter& json, const Records& records, const Files& files) {
  const trace::Process& process = *records.process;
  json.add("pid", process.pid).add("init_time", records.start_ns).add("fini_time", process.end_ns);
  json.add("config", [&] { add_config(json, records.job, files.keys); });
  json.add("command", process.command);
}

}  // namespace furrow::rocprofv3
