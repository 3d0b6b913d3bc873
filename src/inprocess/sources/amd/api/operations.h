// The functions of AMD's runtimes, as api/ lists them.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "common/model/domains.h"
#include "common/model/role.h"
#include "inprocess/sources/amd/api/value_type.h"

namespace furrow::amd {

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
  Function wrapper;     // leads to `trace_call`
  Function trampoline;  // leads to `destination_of`; null if the runtime always has a table
  Role role;
  Detail detail;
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

struct TableSpec {
  std::string_view title;
  std::optional<Domain> domain;  // none if only tools can trace it
};

inline constexpr std::array<TableSpec, kTableCount> kTables = {{
    {"HSA's core table", Domain::kHsa},
    {"HSA's AMD extension table", Domain::kHsa},
    {"HSA's image table", Domain::kHsa},
    {"HSA's finalizer table", Domain::kHsa},
    {"HIP's runtime table", Domain::kHip},
    {"HIP's compiler table", Domain::kHip},
    {"RCCL's table", Domain::kRccl},
    {"rocDecode's table", std::nullopt},
}};

constexpr size_t index_of(Table table) { return static_cast<size_t>(table); }
constexpr const TableSpec& spec_of(Table table) { return kTables[index_of(table)]; }

// Takes the first name off a list like `Operation::parameter_names`.
inline const char* take_name(const char*& names) {
  return std::exchange(names, names + std::strlen(names) + 1);
}

}  // namespace furrow::amd
