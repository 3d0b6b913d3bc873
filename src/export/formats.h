#pragma once

#include <array>
#include <string_view>

#include "analysis/diagnosis.h"
#include "analysis/summary.h"
#include "base/error.h"
#include "export/otf2/otf2.h"
#include "export/output.h"
#include "export/parquet/parquet.h"
#include "export/rocpd/rocpd.h"
#include "trace/trace.h"

namespace furrow::exporting {

void write_perfetto(trace::Trace& trace, Output& output, const trace::Progress& progress);
void write_jsonl(trace::Trace& trace, Output& output, const trace::Progress& progress);

void write_csv(trace::Trace& trace, Output& output, const trace::Progress& progress);
void write_chrome(trace::Trace& trace, Output& output, const trace::Progress& progress);
void write_folded(trace::Trace& trace, Output& output, const trace::Progress& progress);

// For the formats that are one stream of bytes.
template <auto kWrite, bool kIsBinary = false>
void streamed(trace::Trace& trace, const std::filesystem::path& destination,
              const trace::Progress& progress) {
  Output output(destination, trace);
  if (kIsBinary && output.is_terminal())
    throw Error("this format is binary, and the output is a terminal; name a file with -o");
  kWrite(trace, output, progress);
  output.commit();
}

struct TraceFormat {
  std::string_view name;
  void (*write)(trace::Trace&, const std::filesystem::path& destination, const trace::Progress&);
};

inline constexpr std::array kTraceFormats = {
    TraceFormat{"perfetto", streamed<write_perfetto, true>},
    TraceFormat{"jsonl", streamed<write_jsonl>},
    TraceFormat{"sqlite", write_rocpd},
    TraceFormat{"csv", streamed<write_csv>},
    TraceFormat{"json", streamed<write_chrome>},
    TraceFormat{"folded", streamed<write_folded>},
    TraceFormat{"otf2", write_otf2},
    TraceFormat{"parquet", write_parquet},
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
