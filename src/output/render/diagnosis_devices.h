#pragma once

#include "analysis/diagnose/diagnosis.h"
#include "output/output.h"

namespace furrow::output {

// The account of each device's time as text, and the `top` groups of kernels.
void write_device_use(const analysis::Diagnosis& diagnosis, size_t top, Output& output);

}  // namespace furrow::output
