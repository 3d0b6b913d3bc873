// Each writes its files for one process, whole or not at all.
#pragma once

#include "output/json_writer.h"
#include "rocprofiler/rocprofv3/files.h"
#include "rocprofiler/rocprofv3/records.h"
#include "rocprofiler/rocprofv3/statistics.h"

namespace furrow::rocprofv3 {

void write_csv_files(Records& records, const Statistics& statistics, const Files& files);
void write_json_file(Records& records, const Statistics& statistics, const Files& files);
// The part of that which describes the process, and the job in upstream's words.
void add_metadata(output::JsonWriter& json, const Records& records, const Files& files);
void write_summaries(const Records& records, const Statistics& statistics, const Files& files);
// Perfetto and OTF2. It may use the folder `scratch`.
void write_timelines(Records& records, const Files& files, const std::filesystem::path& scratch);

}  // namespace furrow::rocprofv3
