// The functions of AMD's runtimes, as api/ lists them.
#pragma once

#include <rocprofiler-sdk/callback_tracing.h>

#include <optional>
#include <string_view>
#include <utility>

#include "model/domains.h"
#include "sdk/api/value_type.h"
#include "sdk/kinds.h"

namespace furrow::sdk::api {

using Function = void (*)();

struct Signature {
  std::span<const ValueType* const> parameters;
  const ValueType* result;  // null for none
  // Calls a function of this signature, given the address of each argument.
  void (*invoke)(Function function, const void* const* args, void* result);
};

struct Operation {
  const char* name;
  const char* parameter_names;  // one after another, each with its terminator
  const Signature* signature;
  Function wrapper;   // leads to `trace_call`
  Function entrance;  // leads to `destination_of`; null if the runtime always has a table
};

// One of a runtime's dispatch tables.
enum class Table : uint8_t {
  kHsaCore,
  kHsaAmdExt,
  kHsaImageExt,
  kHsaFinalizeExt,
  kHipRuntime,
  kHipCompiler,
  kRccl,
  kRocDecode,
};
inline constexpr size_t kTableCount = static_cast<size_t>(Table::kRocDecode) + 1;

// By id.
std::span<const Operation> operations_in(Table table);

// What a callback is given: its size, then the arguments, and the result at `result_offset`.
struct PayloadLayout {
  size_t size;
  size_t result_offset;
};

template <typename Payload>
inline constexpr PayloadLayout kLayoutOf = {sizeof(Payload), offsetof(Payload, retval)};
inline constexpr size_t kArgsOffset = offsetof(rocprofiler_callback_tracing_hsa_api_data_t, args);

struct TableSpec {
  std::string_view title;
  KindSpec kind;
  std::optional<Domain> domain;
  PayloadLayout payload;
};

#define FURROW_TABLE(title, kind, domain, family)                     \
  TableSpec {                                                         \
    title, FURROW_KIND(kind##_API), domain,                           \
        kLayoutOf<rocprofiler_callback_tracing_##family##_api_data_t> \
  }
inline constexpr std::array<TableSpec, kTableCount> kTables = {
    FURROW_TABLE("HSA's core table", HSA_CORE, Domain::kHsa, hsa),
    FURROW_TABLE("HSA's AMD extension table", HSA_AMD_EXT, Domain::kHsa, hsa),
    FURROW_TABLE("HSA's image table", HSA_IMAGE_EXT, Domain::kHsa, hsa),
    FURROW_TABLE("HSA's finalizer table", HSA_FINALIZE_EXT, Domain::kHsa, hsa),
    FURROW_TABLE("HIP's runtime table", HIP_RUNTIME, Domain::kHip, hip),
    FURROW_TABLE("HIP's compiler table", HIP_COMPILER, Domain::kHip, hip),
    FURROW_TABLE("RCCL's table", RCCL, Domain::kRccl, rccl),
    FURROW_TABLE("rocDecode's table", ROCDECODE, std::nullopt, rocdecode),
};
#undef FURROW_TABLE

constexpr size_t index_of(Table table) { return static_cast<size_t>(table); }
constexpr const TableSpec& spec_of(Table table) { return kTables[index_of(table)]; }

// Takes the first name off a list like `Operation::parameter_names`.
inline const char* take_name(const char*& names) {
  return std::exchange(names, names + std::strlen(names) + 1);
}

}  // namespace furrow::sdk::api
