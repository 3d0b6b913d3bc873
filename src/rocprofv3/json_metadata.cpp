#include "rocprofv3/json_metadata.h"

#include <cstdlib>

namespace furrow::rocprofv3 {
namespace {

// What upstream says of the hardware services when they are off.
constexpr std::string_view kUnusedServices = R"({
  "counter_collection": false, "rocdecode_api_trace": false, "counters": [],
  "extra_counters_contents": "", "kernel_filter_range": [],
  "pc_sampling_method": "none", "pc_sampling_unit": "none", "pc_sampling_interval": 1,
  "pc_sampling_method_value": 0, "pc_sampling_unit_value": 0,
  "advanced_thread_trace": false, "att_serialize_all": false, "att_param_shader_engine_mask": 1,
  "att_param_buffer_size": 100663296, "att_param_simd_select": 15, "att_param_target_cu": 1,
  "att_capability": "", "att_param_perfcounters": []})";

Json config_of(const Job& job, const PathKeys& keys) {
  const Choices& choices = job.choices;
  const auto number = [&](std::string_view flag, std::string_view otherwise) {
    return std::strtoull(choices.text(flag, otherwise).c_str(), nullptr, 10);
  };
  const char* chosen_scratch = std::getenv("ROCPROF_TMPDIR");
  const std::string scratch = chosen_scratch != nullptr ? chosen_scratch : job.directory;
  Json config = {
      {"mpi_rank", keys.rank},
      {"mpi_size", keys.size},
      {"collection_periods", Json::array()},
      {"kernel_filter_include", choices.text("kernel-include-regex", ".*")},
      {"kernel_filter_exclude", choices.text("kernel-exclude-regex")},
      {"demangle", !job.mangles_kernels},
      {"truncate", job.truncates_kernels},
      {"kernel_rename", job.renames_kernels},
      {"output_path", keys.expand(job.directory)},
      {"output_file", keys.expand(job.prefix)},
      {"tmp_directory", keys.expand(scratch)},
      {"raw_output_path", job.directory},
      {"raw_output_file", job.prefix},
      {"raw_tmp_directory", scratch},
      {"perfetto_shmem_size_hint", number("perfetto-shmem-size-hint", "64")},
      {"perfetto_buffer_size", number("perfetto-buffer-size", "1048576")},
      {"perfetto_buffer_fill_policy", choices.text("perfetto-buffer-fill-policy", "discard")},
      {"perfetto_backend", "inprocess"},
      {"summary", choices.is_on("summary")},
      {"summary_per_domain", choices.is_on("summary-per-domain")},
      {"summary_groups", choices.list("summary-groups")},
      {"summary_unit", choices.text("summary-units", "nsec")},
      {"summary_file", job.summary_file},
      {"summary_output", job.has_summary()},
  };
  for (const Service& service : kServices)
    config[std::string(service.config_key)] = job.kinds.contains(service.kind);
  for (const std::string& format : words_in(flag_named("output-format")->choices, " "))
    config[format + "_output"] = job.writes(format);
  for (const Period& period : job.periods) {
    config["collection_periods"].push_back(
        {{"delay", period.delay_ns}, {"duration", period.duration_ns}, {"repeat", period.repeat}});
  }
  config.update(Json::parse(kUnusedServices));
  return config;
}

}  // namespace

Json metadata_of(const Records& records, const Files& files) {
  const trace::Process& process = *records.process;
  return {{"pid", process.pid},
          {"init_time", records.start_ns},
          {"fini_time", process.end_ns},
          {"config", config_of(records.job, files.keys)},
          {"command", process.command}};
}

}  // namespace furrow::rocprofv3
