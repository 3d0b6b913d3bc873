#include "sources/cuda/functions.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "sources/cuda/source.h"

namespace furrow::cuda {
namespace {

constexpr std::string_view kParameters =
#include "generated/cuda_parameters.inc"
    ;

struct EffectRow {
  std::string_view name;  // or, with a star, how it starts
  Effect effect;
};

// The first row that fits holds. The runtime leaves memory to the driver, whose calls are seen too.
constexpr auto kEffects = std::to_array<EffectRow>({
    {"cuLaunchHostFunc", Effect::kNone},
    {"cudaLaunchHostFunc", Effect::kNone},
    {"cuLaunch*", Effect::kKernel},
    {"cudaLaunch*", Effect::kKernel},
    {"cuMemcpy*", Effect::kCopy},
    {"cudaMemcpy*", Effect::kCopy},
    {"cuMemset*", Effect::kCopy},
    {"cudaMemset*", Effect::kCopy},
    {"cuGraphLaunch*", Effect::kGraph},
    {"cudaGraphLaunch*", Effect::kGraph},
    {"cuCtxDestroy", Effect::kReset},
    {"cuDevicePrimaryCtxReset", Effect::kReset},
    {"cudaDeviceReset", Effect::kReset},
    {"cuMemAlloc", Effect::kAllocate},
    {"cuMemAllocAsync", Effect::kAllocate},
    {"cuMemAllocFromPoolAsync", Effect::kAllocate},
    {"cuMemAllocManaged", Effect::kAllocate},
    {"cuMemAllocPitch", Effect::kAllocateRows},
    {"cuMemAllocHost", Effect::kAllocateOnHost},
    {"cuMemHostAlloc", Effect::kAllocateOnHost},
    {"cuMemCreate", Effect::kAllocatePhysical},
    {"cuMemFree*", Effect::kFree},
    {"cuMemRetainAllocationHandle", Effect::kRetain},
    {"cuMemRelease", Effect::kRelease},
    {"cuMemMap", Effect::kMap},
    {"cuMemUnmap", Effect::kUnmap},
});

Effect effect_of(std::string_view name) {
  for (auto [pattern, effect] : kEffects) {
    const bool is_open = pattern.ends_with('*');
    if (is_open) pattern.remove_suffix(1);
    if (is_open ? name.starts_with(pattern) : name == pattern) return effect;
  }
  return Effect::kNone;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view part(text.data(), std::min(text.find(separator), text.size()));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

// As a program spells it: cudaMemcpy for cudaMemcpy_ptds_v7000.
std::string_view plain_name(std::string_view name) {
  while (name.starts_with('_')) name.remove_prefix(1);
  return {name.data(), std::min({name.find("_v"), name.find("_pt"), name.size()})};
}

// From CUDA 13 on, CUPTI also tells of the calls that nvcc adds to a program.
bool gives_status(std::string_view name) {
  constexpr auto kStartsOfOthers = std::to_array<std::string_view>(
      {"cudaGetErrorName", "cudaGetErrorString", "cudaCreateChannelDesc", "cudaRegister",
       "cudaUnregister", "cudaInitModule", "cudaGetProcAddress"});
  return std::ranges::none_of(kStartsOfOthers,
                              [name](std::string_view start) { return name.starts_with(start); });
}

// As in "ptr dptr, u64 bytesize".
std::string_view parameters_of(std::string_view name) {
  for (size_t at = kParameters.find(name); at != name.npos; at = kParameters.find(name, at + 1)) {
    if (kParameters[at - 1] > ' ' || kParameters[at + name.size()] != ' ') continue;
    std::string_view rest = kParameters;
    rest.remove_prefix(rest.find('(', at) + 1);
    return take_until(rest, ')');
  }
  return "";
}

probe::Field field_after(size_t end, std::string_view type) {
  const size_t bytes = type == "u8" ? 1 : type == "u16" ? 2 : type.ends_with("32") ? 4 : 8;
  return {"ausr"[std::string_view("puif").find(type[0])], static_cast<uint8_t>(bytes),
          static_cast<uint16_t>((end + bytes - 1) / bytes * bytes)};
}

void describe(Function& function, std::string_view cupti_name) {
  uint8_t count = 0;
  size_t end = 0;
  for (std::string_view rest = parameters_of(cupti_name); !rest.empty(); ++count) {
    if (count != 0) rest.remove_prefix(1);
    const probe::Field field = function.fields[count] = field_after(end, take_until(rest, ' '));
    end = field.offset + field.bytes;
    function.arg_names << (count == 0 ? "" : ",") << std::string_view(&field.type, 1) << " "
                       << take_until(rest, ',');
  }
  const std::string_view name = plain_name(cupti_name);
  function.name << name;
  function.effect = effect_of(name);
  function.call = {Domain::kCuda, count, gives_status(name) ? 's' : '\0', function.name.c_str(),
                   function.arg_names.c_str()};
}

const Function* meet(CallbackDomain domain, uint32_t id, std::atomic<const Function*>& place) {
  const char* name = nullptr;
  if (!succeeds(cupti.GetCallbackName(domain, id, &name)) || name == nullptr) return nullptr;
  void* memory = std::malloc(sizeof(Function));
  if (memory == nullptr) return nullptr;
  auto* fresh = new (memory) Function{};
  describe(*fresh, name);
  const Function* rival = nullptr;
  if (place.compare_exchange_strong(rival, fresh)) return fresh;
  std::free(memory);
  return rival;
}

}  // namespace

void Function::read(const void* parameters, Args& args) const {
  for (size_t at = 0; at < call.arg_count; ++at)
    args[at] = parameters == nullptr ? 0 : fields[at].read(parameters);
}

const Function* function_of(CallbackDomain domain, uint32_t id) {
  static constinit std::array<std::array<std::atomic<const Function*>, kMostFunctions>, 2> known{};
  if (id >= kMostFunctions) return nullptr;
  auto& place = known[domain == CallbackDomain::kDriver ? 0 : 1][id];
  const Function* function = place.load(std::memory_order_acquire);
  return function != nullptr ? function : meet(domain, id, place);
}

}  // namespace furrow::cuda
