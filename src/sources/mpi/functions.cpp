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

constinit std::array<Function, kFunctionCount> all_functions{};

template <size_t>
using WordAt = Word;

template <typename Places>
struct Signature;

template <size_t... kPlaces>
struct Signature<std::index_sequence<kPlaces...>> {
  template <Index kIndex>
  static int enter(WordAt<kPlaces>... words) {
    Word arguments[] = {0, words...};
    return Call::trace(all_functions[kIndex], arguments);
  }

  static int forward(void* original, [[maybe_unused]] const Word* arguments) {
    return reinterpret_cast<int (*)(WordAt<kPlaces>...)>(original)(arguments[kPlaces + 1]...);
  }
};

template <size_t kCount>
using Taking = Signature<std::make_index_sequence<kCount>>;

#define FURROW_MPI_ROW(name, behaviour, form, is_large, count, parameters) \
  {"P" #name, parameters, behaviours::behaviour, Taking<count>::forward, Form::form, is_large},
constexpr Row kRows[] = {FURROW_MPI_FUNCTIONS(FURROW_MPI_ROW)};

// The type and name under which an argument is recorded.
std::pair<std::string_view, std::string_view> label_of(const Parameter& parameter, Shown shown) {
  if (shown == Shown::kBytes) return {"u ", kBytesArg};
  if (shown == Shown::kCommunicator) return {"u ", "communicator"};
  return {"s ", parameter.name == "incount" ? "requests" : parameter.name};
}

}  // namespace

std::span<const Row> rows() { return kRows; }
std::span<Function> functions() { return all_functions; }

void* entrance_of(size_t index) {
#define FURROW_MPI_ENTRANCE(name, behaviour, form, is_large, count, parameters) \
  case k##name: return reinterpret_cast<void*>(Taking<count>::enter<k##name>);
  switch (index) {
    FURROW_MPI_FUNCTIONS(FURROW_MPI_ENTRANCE)
    default: return nullptr;
  }
}

void Function::describe(const Row& of, void* original_code) {
  *this = {};
  row = of;
  original = original_code;
  collective = kCollective;

  std::array<const Parameter*, 16> parameter_at{};
  size_t count = 0;
  uint8_t place = 0;
  for (std::string_view rest = row.parameters; !rest.empty();) {
    const std::string_view name(rest.data(), std::min(rest.find(' '), rest.size()));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    ++place;
    const auto* const parameter = std::ranges::find(kParameters, name, &Parameter::name);
    if (parameter == kParameters.end()) continue;
    parameter_at[place] = parameter;
    for (const Role role : {parameter->role, parameter->second_role}) {
      if (role != Role::kNone) places[static_cast<size_t>(role)] = place;
    }
    if (parameter->shown == Shown::kCommunicator) subject = parameter->role;
    if (parameter->shown == Shown::kNot) continue;
    shown[count++] = {parameter->shown, place};
    if (parameter->shown != Shown::kCount) continue;
    if (has(Role::kFile)) {
      // First, where summaries look for it.
      std::shift_right(shown.begin(), shown.begin() + count, 1);
      shown[0] = {Shown::kBytes, place};
    } else {
      shown[count - 1].shown = row.is_large ? Shown::kLong : Shown::kInt;
    }
  }

  char* end = shown_names.data();
  for (const Argument& argument : std::span(shown).first(count)) {
    const auto [type, name] = label_of(*parameter_at[argument.place], argument.shown);
    if (end != shown_names.data()) *end++ = ',';
    end = std::ranges::copy(name, std::ranges::copy(type, end).out).out;
  }
  range = {Domain::kMpi, static_cast<uint8_t>(count), 's', row.name(), shown_names.data()};
}

}  // namespace furrow::mpi
