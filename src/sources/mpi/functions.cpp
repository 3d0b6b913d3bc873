#include "sources/mpi/functions.h"

#include <algorithm>
#include <utility>

#include "generated/mpi_functions.h"
#include "model/mpi.h"
#include "sources/mpi/behaviours.h"
#include "sources/mpi/call.h"

namespace furrow::mpi {
namespace {

#define FURROW_MPI_INDEX(name, ...) k##name,
enum Index : size_t { FURROW_MPI_FUNCTIONS(FURROW_MPI_INDEX) kFunctionCount };

FURROW_SPARSE constinit std::array<Function, kFunctionCount> all_functions{};

template <size_t>
using WordAt = Word;

template <typename Places>
struct Signature;

template <size_t... kPlaces>
struct Signature<std::index_sequence<kPlaces...>> {
  template <Index kIndex>
  static int enter(WordAt<kPlaces>... words) {
    Word arguments[] = {0, kUnknownCommunicator, 0, words...};
    return Call::trace(all_functions[kIndex], arguments, __builtin_return_address(0));
  }

  static int forward(void* original, [[maybe_unused]] const Word* arguments) {
    return reinterpret_cast<int (*)(WordAt<kPlaces>...)>(original)(
        arguments[kFirstPlace + kPlaces]...);
  }
};

template <size_t kCount>
using Taking = Signature<std::make_index_sequence<kCount>>;

// How an argument is recorded, and its type and name there.
struct Recorded {
  Function::Argument argument;
  std::string_view type;
  std::string_view name;
};

Recorded recorded_as(const Parameter& parameter, uint8_t place, bool is_large) {
  if (parameter.shown == Shown::kCommunicator)
    return {{kNumberPlace, 0, false}, "u", "communicator"};
  const bool is_long =
      parameter.shown == Shown::kLong || (parameter.shown == Shown::kCount && is_large);
  return {{place, static_cast<uint8_t>(is_long ? 0 : 32), parameter.shown == Shown::kRank},
          "s",
          parameter.role == Role::kRequestCount ? "requests" : parameter.name};
}

}  // namespace

// Code and not a table, whose pointers the loader would have to relocate in every traced process.
Row row_of(size_t index) {
#define FURROW_MPI_ROW(name, behaviour, form, is_large, count, parameters)         \
  case k##name:                                                                    \
    return {"P" #name,  parameters, behaviours::behaviour, Taking<count>::forward, \
            Form::form, is_large};
  switch (index) {
    FURROW_MPI_FUNCTIONS(FURROW_MPI_ROW)
    default: return {};
  }
}

std::span<Function> functions() { return all_functions; }

void* entrance_of(size_t index) {
#define FURROW_MPI_ENTRANCE(name, behaviour, form, is_large, count, parameters) \
  case k##name: return reinterpret_cast<void*>(Taking<count>::enter<k##name>);
  switch (index) {
    FURROW_MPI_FUNCTIONS(FURROW_MPI_ENTRANCE)
    default: return nullptr;
  }
}

void Function::describe(const Row& of) {
  *this = {};
  row = of;
  collective = kCollective;

  std::array<Recorded, kMostShown> recorded{};
  size_t count = 0;
  uint8_t place = kFirstPlace;
  for (std::string_view rest = row.parameters; !rest.empty(); ++place) {
    const std::string_view name(rest.data(), std::min(rest.find(' '), rest.size()));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    const auto* const parameter = std::ranges::find(kParameters, name, &Parameter::name);
    if (parameter == kParameters.end()) continue;
    for (const Role role : {parameter->role, parameter->second_role}) {
      if (role != Role::kNone) places[static_cast<size_t>(role)] = place;
    }
    if (parameter->shown == Shown::kCommunicator) subject = parameter->role;
    if (parameter->shown == Shown::kCount && has(Role::kFile)) {
      // First, where summaries look for it.
      std::shift_right(recorded.begin(), recorded.begin() + ++count, 1);
      recorded[0] = {{kBytesPlace, 0, false}, "u", kBytesArg};
    } else if (parameter->shown != Shown::kNot) {
      recorded[count++] = recorded_as(*parameter, place, row.is_large);
    }
  }

  for (size_t at = 0; at < count; ++at) {
    shown[at] = recorded[at].argument;
    shown_names << (at == 0 ? "" : ",") << recorded[at].type << " " << recorded[at].name;
  }
  range = {Domain::kMpi, static_cast<uint8_t>(count), 's', row.name(), shown_names.c_str()};
}

}  // namespace furrow::mpi
