#pragma once

#include <array>
#include <string_view>

#include "analysis/diagnosis.h"
#include "analysis/summary.h"
#include "base/error.h"
#include "export/in_parts.h"
#include "export/otf2/otf2.h"
#include "export/output.h"
#include "export/parquet/parquet.h"
#include "export/rocpd/rocpd.h"
#include "trace/trace.h"

namespace furrow::exporting {

// Each writes this rank's part of the stream.
void write_perfetto(cluster::Team& team, trace::Trace& trace, Output& output,
                    const trace::Progress& progress);
void write_jsonl(cluster::Team& team, trace::Trace& trace, Output& output,
                 const trace::Progress& progress);
void write_csv(cluster::Team& team, trace::Trace& trace, Output& output,
               const trace::Progress& progress);
void write_chrome(cluster::Team& team, trace::Trace& trace, Output& output,
                  const trace::Progress& progress);

void write_folded(cluster::Team& team, trace::Trace& trace,
                  const std::filesystem::path& destination, const trace::Progress& progress);

// For the formats that are one stream of bytes.
template <WritePart kWrite, bool kIsBinary = false>
void streamed(cluster::Team& team, trace::Trace& trace, const std::filesystem::path& destination,
              const trace::Progress& progress) {
  write_in_parts(team, trace, destination, kWrite, kIsBinary, progress);
}

template <auto kWrite>
void undivided(cluster::Team& /*team*/, trace::Trace& trace,
               const std::filesystem::path& destination, const trace::Progress& progress) {
  kWrite(trace, destination, progress);
}

// When a team of several can write a format.
enum class Division : uint8_t { kNever, kIntoPlainFile, kAlways };

struct TraceFormat {
  std::string_view name;
  void (*write)(cluster::Team&, trace::Trace&, const std::filesystem::path& destination,
                const trace::Progress&);
  Division division;
};

inline constexpr std::array kTraceFormats = {
    TraceFormat{"perfetto", streamed<write_perfetto, true>, Division::kIntoPlainFile},
    TraceFormat{"jsonl", streamed<write_jsonl>, Division::kIntoPlainFile},
    TraceFormat{"sqlite", undivided<write_rocpd>, Division::kNever},
    TraceFormat{"csv", streamed<write_csv>, Division::kIntoPlainFile},
    TraceFormat{"json", streamed<write_chrome>, Division::kIntoPlainFile},
    TraceFormat{"folded", write_folded, Division::kAlways},
    TraceFormat{"otf2", undivided<write_otf2>, Division::kNever},
    TraceFormat{"parquet", write_parquet, Division::kAlways},
};

void write_summary_text(const trace::Trace& trace, const analysis::Summary& summary,
                        Output& output);
void write_summary_csv(const trace::Trace& trace, const analysis::Summary& summary, Output& output);
void write_summary_json(const trace::Trace& trace, const analysis::Summary& summary,
                        Output& output);

struct SummaryFormat {
  std::string_view name;
  void (*write)(const trace::Trace&, const analysis::Summary&, Output&);
};

inline constexpr std::array kSummaryFormats = {
    SummaryFormat{"text", write_summary_text},
    SummaryFormat{"csv", write_summary_csv},
    SummaryFormat{"json", write_summary_json},
};

std::string diagnosis_json(const trace::Trace& trace, const analysis::Diagnosis& diagnosis);

// `top` is how many regions text lists.
void write_diagnosis_text(const trace::Trace& trace, const analysis::Diagnosis& diagnosis,
                          size_t top, Output& output);
void write_diagnosis_json(const trace::Trace& trace, const analysis::Diagnosis& diagnosis,
                          size_t top, Output& output);

struct DiagnosisFormat {
  std::string_view name;
  void (*write)(const trace::Trace&, const analysis::Diagnosis&, size_t, Output&);
};

inline constexpr std::array kDiagnosisFormats = {
    DiagnosisFormat{"text", write_diagnosis_text},
    DiagnosisFormat{"json", write_diagnosis_json},
};

}  // namespace furrow::exporting
