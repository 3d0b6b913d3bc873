// Each writes its files for one process, whole or not at all.
#pragma once

#include "rocprofv3/files.h"
#include "rocprofv3/records.h"
#include "rocprofv3/statistics.h"

namespace furrow::rocprofv3 {

void write_csv_files(Records& records, const Statistics& statistics, const Files& files);
void write_json_file(Records& records, const Statistics& statistics, const Files& files);
void write_summaries(const Records& records, const Statistics& statistics, const Files& files);
// Perfetto and OTF2. It may use the folder `scratch`.
void write_timelines(Records& records, const Files& files, const std::filesystem::path& scratch);

}  // namespace furrow::rocprofv3
