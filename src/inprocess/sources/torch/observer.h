#pragma once

#include "inprocess/sources/torch/abi.h"

namespace furrow::torch {

// From now on, each of PyTorch's RecordFunctions is a range.
void observe(const Library& library, bool records_shapes);

}  // namespace furrow::torch
