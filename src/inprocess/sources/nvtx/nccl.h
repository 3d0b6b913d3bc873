// NCCL puts each of its calls in a range of its own NVTX domain, with the arguments as a structured
// payload. These are recorded as calls, in Furrow's domain for NCCL.
#pragma once

#include "inprocess/sources/annotation/scope.h"
#include "inprocess/sources/nvtx/abi.h"

namespace furrow::nvtx::nccl {

inline constexpr annotation::Scope kScope{"NCCL", stack_of(Domain::kNccl), index_of(Domain::kNccl)};

// Returns the schema's id.
uint64_t register_schema(const SchemaAttributes* schema);
void begin(const char* name, const Attributes& attributes);

}  // namespace furrow::nvtx::nccl
