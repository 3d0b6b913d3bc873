#pragma once

#include <array>

#include "analysis/diagnose/diagnosis.h"
#include "base/error.h"
#include "output/json_writer.h"
#include "trace/read/trace.h"

namespace furrow::output {

void add_diagnosis(JsonWriter& json, const trace::Trace& trace,
                   const analysis::Diagnosis& diagnosis);

// The stacks of a hang, with the frames that tell most.
std::vector<std::string> stack_lines(const analysis::Finding& finding);

// `top` is how many regions, functions and lines text lists.
void write_diagnosis_text(const trace::Trace& trace, const analysis::Diagnosis& diagnosis,
                          size_t top, Output& output);
void write_diagnosis_json(const trace::Trace& trace, const analysis::Diagnosis& diagnosis,
                          size_t top, Output& output);

inline constexpr std::array kDiagnosisFormats = {
    Format{"text", write_diagnosis_text},
    Format{"json", write_diagnosis_json},
};

}  // namespace furrow::output
