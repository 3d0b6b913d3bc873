#pragma once

#include <array>
#include <string_view>

#include "base/error.h"
#include "output/export/in_parts.h"
#include "output/output.h"
#include "trace/read/trace.h"

namespace furrow::output {

// Each writes this rank's part of the stream.
void write_perfetto(cluster::RankGroup& writers, trace::Trace& trace, Output& output,
                    const trace::Progress& progress);
void write_jsonl(cluster::RankGroup& writers, trace::Trace& trace, Output& output,
                 const trace::Progress& progress);
void write_csv(cluster::RankGroup& writers, trace::Trace& trace, Output& output,
               const trace::Progress& progress);
void write_chrome(cluster::RankGroup& writers, trace::Trace& trace, Output& output,
                  const trace::Progress& progress);
void write_pprof(cluster::RankGroup& writers, trace::Trace& trace, Output& output,
                 const trace::Progress& progress);

// Each writes a whole file or folder.

// Of ranges, or as `write_folded_cpu` if the trace has no events.
void write_folded(cluster::RankGroup& writers, trace::Trace& trace,
                  const std::filesystem::path& destination, const trace::Progress& progress);
void write_folded_cpu(cluster::RankGroup& writers, trace::Trace& trace,
                      const std::filesystem::path& destination, const trace::Progress& progress);
void write_folded_off_cpu(cluster::RankGroup& writers, trace::Trace& trace,
                          const std::filesystem::path& destination,
                          const trace::Progress& progress);
void write_rocpd(cluster::RankGroup& writers, trace::Trace& trace,
                 const std::filesystem::path& destination, const trace::Progress& progress);
void write_otf2(cluster::RankGroup& writers, trace::Trace& trace,
                const std::filesystem::path& destination, const trace::Progress& progress);
void write_parquet(cluster::RankGroup& writers, trace::Trace& trace,
                   const std::filesystem::path& destination, const trace::Progress& progress);

// What writes these formats. Each throws an Error that says how to get it, if it is missing.
std::string otf2_library();
std::string parquet_library();

// For the formats that are one stream of bytes.
template <WritePart kWrite, bool kIsBinary = false>
void streamed(cluster::RankGroup& writers, trace::Trace& trace,
              const std::filesystem::path& destination, const trace::Progress& progress) {
  write_in_parts(writers, trace, destination, kWrite, kIsBinary, progress);
}

// When several ranks can write a format together.
enum class ParallelWrite : uint8_t { kNever, kIntoPlainFile, kAlways };

enum class Holds : uint8_t { kEvents, kSamples, kEither };

struct TraceFormat {
  std::string_view name;
  void (*write)(cluster::RankGroup&, trace::Trace&, const std::filesystem::path& destination,
                const trace::Progress&);
  ParallelWrite parallel;
  Holds holds = Holds::kEvents;
};

inline constexpr std::array kTraceFormats = {
    TraceFormat{"perfetto", streamed<write_perfetto, true>, ParallelWrite::kIntoPlainFile,
                Holds::kEither},
    TraceFormat{"jsonl", streamed<write_jsonl>, ParallelWrite::kIntoPlainFile},
    TraceFormat{"sqlite", write_rocpd, ParallelWrite::kNever},
    TraceFormat{"csv", streamed<write_csv>, ParallelWrite::kIntoPlainFile},
    TraceFormat{"json", streamed<write_chrome>, ParallelWrite::kIntoPlainFile},
    TraceFormat{"folded", write_folded, ParallelWrite::kAlways, Holds::kEither},
    TraceFormat{"folded-cpu", write_folded_cpu, ParallelWrite::kAlways, Holds::kSamples},
    TraceFormat{"folded-off-cpu", write_folded_off_cpu, ParallelWrite::kAlways, Holds::kSamples},
    TraceFormat{"pprof", streamed<write_pprof, true>, ParallelWrite::kNever, Holds::kSamples},
    TraceFormat{"otf2", write_otf2, ParallelWrite::kNever},
    TraceFormat{"parquet", write_parquet, ParallelWrite::kAlways},
};

}  // namespace furrow::output
