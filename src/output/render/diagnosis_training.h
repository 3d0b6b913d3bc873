// The parts of a diagnosis that are about training loops and operators, as text and as JSON.
#pragma once

#include "analysis/diagnose/diagnosis.h"
#include "output/render/formats.h"

namespace furrow::output {

void write_step_parts(const analysis::Step& step, Output& output);
void write_operator_lines(const std::vector<analysis::OperatorLines>& operators, size_t top,
                          Output& output);

void add_step_parts(JsonWriter& json, const analysis::StepParts& parts);
void add_training(JsonWriter& json, const analysis::Training& training);
void add_operator_lines(JsonWriter& json, const analysis::OperatorLines& row);

}  // namespace furrow::output
