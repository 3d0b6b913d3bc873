// Facts about OpenMP that the recorder and the SDK both go by.
#pragma once

#include <rocprofiler-sdk/ompt/omp-tools.h>

namespace furrow {

// A loop, sections or single: it can hold neither a barrier nor another of its kind.
constexpr bool is_workshare(ompt_work_t kind) {
  return kind != ompt_work_distribute && kind != ompt_work_taskloop && kind != ompt_work_scope;
}

constexpr bool is_barrier(ompt_sync_region_t kind) {
  return kind != ompt_sync_region_taskwait && kind != ompt_sync_region_taskgroup;
}

}  // namespace furrow
