#include "inprocess/sources/cuda/functions.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "generated/cuda_api.h"
#include "inprocess/sources/cuda/source.h"

namespace furrow::cuda {
namespace {

// As a program spells it: cudaMemcpy for cudaMemcpy_ptds_v7000.
std::string_view plain_name(std::string_view name) {
  while (name.starts_with('_')) name.remove_prefix(1);
  return {name.data(), std::min({name.find("_v"), name.find("_pt"), name.size()})};
}

// One that the table lacks, since it has no parameters or is newer, is recorded without arguments.
void describe(Function& function, std::string_view cupti_name) {
  function.name << plain_name(cupti_name);
  const auto [role, detail, effect, gives_status] = traits_of(function.name.view());
  function.effect = effect;
  function.call = {Domain::kCuda, 0,     gives_status ? 's' : '\0', function.name.c_str(), "",
                   role,          detail};

  const auto name_of = [](const Signature& each) {
    return std::string_view(&kTexts[each.cupti_name]);
  };
  const auto* found = std::ranges::lower_bound(kSignatures, cupti_name, {}, name_of);
  if (found == kSignatures.end() || name_of(*found) != cupti_name) return;
  function.call.arg_count = found->field_count;
  function.call.args = &kTexts[found->args];
  function.fields = kFields.data() + found->first_field;
}

const Function* describe_once(CallbackDomain domain, uint32_t id,
                              std::atomic<const Function*>& place) {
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
  return function != nullptr ? function : describe_once(domain, id, place);
}

}  // namespace furrow::cuda
