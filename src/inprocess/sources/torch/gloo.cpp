// PyTorch tells observers nothing of a Gloo collective but its name. So Furrow takes the calls that
// the library makes to some of its own functions. Their mangled names give their parameters, and no
// member of any of PyTorch's classes is read.
#include "inprocess/sources/torch/gloo.h"

#include <algorithm>

#include "inprocess/recorder/recorder.h"
#include "inprocess/sources/annotation/ranges.h"
#include "inprocess/sources/torch/abi.h"
#include "inprocess/sources/torch/ledger.h"
#include "inprocess/support/interposer.h"

namespace furrow::torch {
namespace {

// Types with destructors are passed by address, also where they are passed by value.
using Owner = const void*;  // a c10::intrusive_ptr
using Tensor = const void*;

// The start of libstdc++'s std::string.
struct String {
  const char* data;
  size_t size;
};

// A std::optional of a vector.
struct MaybeTensors {
  Vector<Tensor> tensors;
  bool has_value;
};

// PyTorch's stable C interface.
int32_t (*get_numel)(const Tensor*, int64_t*) = nullptr;
int32_t (*get_dtype)(const Tensor*, int32_t*) = nullptr;
size_t (*element_size)(int32_t) = nullptr;

uint64_t bytes_of(const Vector<Tensor>& tensors) {
  uint64_t bytes = 0;
  for (const Tensor& tensor : tensors) {
    int64_t count = 0;
    int32_t type = 0;
    if (get_numel(&tensor, &count) == 0 && count > 0 && get_dtype(&tensor, &type) == 0)
      bytes += static_cast<uint64_t>(count) * element_size(type);
  }
  return bytes;
}

struct Making {
  const void* work;  // the latest that this thread has made
  Collective collective;
  const void* reducer;  // these two are set while it begins to reduce a bucket
  const void* bucket;
};
[[gnu::tls_model("initial-exec")]] constinit thread_local Making making{};

template <auto kWrapper>
constinit void* original_of = nullptr;

template <auto kWrapper>
auto pass_on(auto... args) {
  return reinterpret_cast<decltype(kWrapper)>(original_of<kWrapper>)(args...);
}

void make_store(void* store, String* prefix, Owner* parent) {
  // The constructor takes both away. Only its end makes `store` one of its class.
  const auto text = FixedText<256>() << std::string_view(prefix->data, prefix->size);
  const Owner above = *parent;
  pass_on<make_store>(store, prefix, parent);
  ledger::add_store(store, text.view(), above);
}

// For ranks that no launcher has numbered, as those of `torch.multiprocessing.spawn`.
void tell_rank(Rank rank) {
  ring::Header* const header = recorder::this_thread->ring.header();
  if (header != nullptr && !header->owner.rank.is_known())
    std::atomic_ref(header->owner.rank).store(rank, std::memory_order_relaxed);
}

void make_group(void* group, const Owner* store, int rank, int size, void* options) {
  static constexpr CallSpec kInit = call_named("init_process_group", Role::kJobStart);
  static constexpr CallSpec kNew = call_named("new_group");
  const bool is_default = ledger::is_default(*store);
  const uint64_t number = ledger::add_group(group, *store, static_cast<uint64_t>(size));
  if (number == 0) annotation::note_not_recorded("the collectives of groups with a bare store");
  Waits waits;
  waits.run([&] {
    waits.begin(is_default ? kInit : kNew);
    if (number != 0) mark_group(number, static_cast<uint64_t>(size), static_cast<uint64_t>(rank));
    if (is_default) tell_rank({static_cast<uint32_t>(rank), static_cast<uint32_t>(size)});
    pass_on<make_group>(group, store, rank, size, options);
  });
}

// Since 2.9 there is a timeout.
template <typename... Timeout>
struct WorkMaker {
  static void make(void* work, void* context, Vector<Vector<Tensor>>* outputs, uint8_t type,
                   uint64_t number, Timeout... timeout, const char* title,
                   const MaybeTensors* inputs) {
    constexpr uint8_t kSparse = 18;  // whose tensors count the elements that they do not have
    making.work = work;
    making.collective = {.type = type};
    if (type != kSparse) {
      if (inputs->has_value) making.collective.bytes = bytes_of(inputs->tensors);
      for (const Vector<Tensor>& each : *outputs)
        making.collective.received_bytes += bytes_of(each);
    }
    pass_on<make>(work, context, outputs, type, number, timeout..., title, inputs);
  }
};

void enqueue(void* group, Owner* work) {
  constexpr Collective kUnknown{.type = UINT8_MAX};
  const Collective begun =
      ledger::add_collective(group, *work, making.work == *work ? making.collective : kUnknown,
                             making.reducer, making.bucket);
  if (begun.group != 0) mark_begun(begun);
  pass_on<enqueue>(group, work);
}

void destroy_work(void* work) {
  ledger::take_of_work(work);
  pass_on<destroy_work>(work);
}

// A blocking collective is one that is waited for at once.
bool wait_for_work(void* work, int64_t timeout) {
  const Collective awaited = ledger::take_of_work(work);
  if (awaited.group == 0) return pass_on<wait_for_work>(work, timeout);
  bool result = false;
  Waits waits;
  waits.run([&] {
    waits.begin(awaited);
    result = pass_on<wait_for_work>(work, timeout);
    mark_done(awaited);
  });
  return result;
}

constexpr CallSpec kSend = call_named("send");
constexpr CallSpec kReceive = call_named("recv");

template <const CallSpec& kCall>
bool wait_for_message(void* work, int64_t timeout) {
  bool result = false;
  Waits waits;
  waits.run([&] {
    waits.begin(kCall);
    result = pass_on<wait_for_message<kCall>>(work, timeout);
  });
  return result;
}

// DistributedDataParallel begins to reduce each bucket of gradients during the backward pass. At
// its end it waits for one bucket after another, through futures, and copies each out.
void reduce_bucket(void* reducer, void* bucket) {
  // What is still there is of a backward pass that failed.
  if (ledger::take_of_bucket(bucket).group != 0) ledger::forget_reducer(reducer);
  making.reducer = reducer;
  making.bucket = bucket;
  pass_on<reduce_bucket>(reducer, bucket);
  making.bucket = nullptr;
}

void await_next_bucket(Waits& waits) {
  if (const Collective next = ledger::next_of_reducer(waits.reducer); next.group != 0)
    waits.begin(next);
}

void mark_bucket_done(const void* bucket) {
  for (Collective done; (done = ledger::take_of_bucket(bucket)).group != 0;) mark_done(done);
}

void finish_backward(void* reducer) {
  Waits waits;
  waits.reducer = reducer;
  waits.run([&] {
    await_next_bucket(waits);
    pass_on<finish_backward>(reducer);
  });
  ledger::forget_reducer(reducer);  // the buckets of sparse gradients, which are not copied out
}

void finish_bucket(void* reducer, void* bucket) {
  Waits* const waits = Waits::innermost();
  if (waits == nullptr || waits->reducer != reducer) return pass_on<finish_bucket>(reducer, bucket);
  mark_bucket_done(bucket);
  waits->end();
  pass_on<finish_bucket>(reducer, bucket);
  await_next_bucket(*waits);
}

template <auto kWrapper>
Hook hook(std::string_view name) {
  return {name, reinterpret_cast<void*>(kWrapper), &original_of<kWrapper>};
}

#define FURROW_GLOO "_ZN4c10d16ProcessGroupGloo"
#define FURROW_MILLISECONDS "NSt6chrono8durationIlSt5ratioILl1ELl1000EEEE"
#define FURROW_MAKE_WORK(timeout)                                                               \
  FURROW_GLOO                                                                                   \
  "9AsyncWorkC2ESt10shared_ptrIN4gloo7ContextEESt6vectorIS6_IN2at6TensorESaIS8_EESaISA_EENS_6O" \
  "pTypeEm" timeout "PKcRKSt8optionalISA_E"

auto hooks_for(const LoadedObject& library) {
  const Hook with_timeout = hook<WorkMaker<int64_t>::make>(FURROW_MAKE_WORK(FURROW_MILLISECONDS));
  return std::array{
      hook<make_group>(FURROW_GLOO "C1ERKN3c1013intrusive_ptrINS_5StoreENS1_6detail34intrusive_"
                                   "target_default_null_typeIS3_EEEEiiNS2_INS0_7OptionsENS5_ISA_"
                                   "EEEE"),
      hook<make_store>("_ZN4c10d11PrefixStoreC1ENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"
                       "EN3c1013intrusive_ptrINS_5StoreENS7_6detail34intrusive_target_default_null_"
                       "typeIS9_EEEE"),
      // The rest are called by the library itself.
      library.find(with_timeout.name) != nullptr ? with_timeout
                                                 : hook<WorkMaker<>::make>(FURROW_MAKE_WORK("")),
      hook<enqueue>(FURROW_GLOO "7enqueueEN3c1013intrusive_ptrINS0_9AsyncWorkENS1_6detail34intrusi"
                                "ve_target_default_null_typeIS3_EEEE"),
      hook<destroy_work>("_ZN4c10d4WorkD2Ev"),
      hook<wait_for_work>("_ZN4c10d4Work4waitE" FURROW_MILLISECONDS),
      hook<wait_for_message<kSend>>(FURROW_GLOO "8SendWork4waitE" FURROW_MILLISECONDS),
      hook<wait_for_message<kReceive>>(FURROW_GLOO "8RecvWork4waitE" FURROW_MILLISECONDS),
      hook<reduce_bucket>("_ZN4c10d7Reducer17all_reduce_bucketERNS0_6BucketE"),
      hook<finish_backward>("_ZN4c10d7Reducer17finalize_backwardEv"),
      hook<finish_bucket>("_ZN4c10d7Reducer21finalize_bucket_denseERNS0_6BucketE")};
}
constexpr size_t kHooksForPython = 2;
constexpr std::string_view kAnyOfGloo = FURROW_GLOO "7barrierERKNS_14BarrierOptionsE";

#undef FURROW_MAKE_WORK
#undef FURROW_MILLISECONDS
#undef FURROW_GLOO

template <typename Function>
bool find_function(const LoadedObject& library, std::string_view name, Function*& function) {
  function = reinterpret_cast<Function*>(library.function(name));
  return function != nullptr;
}

// Returns false unless every hook will get its calls.
bool take_calls(const LoadedObject& library, const LoadedObjects& loaded) {
  const auto hooks = hooks_for(library);
  const auto is_defined = [&](const Hook& each) { return library.function(each.name) != nullptr; };
  if (!std::ranges::all_of(hooks, is_defined) ||
      !find_function(library, "aoti_torch_get_numel", get_numel) ||
      !find_function(library, "aoti_torch_get_dtype", get_dtype) ||
      !find_function(library, "aoti_torch_dtype_element_size", element_size)) {
    return false;
  }

  // The library has hundreds of thousands of imports, so it is searched once.
  struct Slot {
    LoadedObject::Import import;
    const Hook* hook;
  };
  std::array<Slot, 128> slots{};
  size_t count = 0;
  library.for_each_import([&](const LoadedObject::Import& import) {
    if (std::strncmp(import.name, "_ZN4c10d", 8) != 0) return;
    const auto found = std::ranges::find(hooks, std::string_view(import.name), &Hook::name);
    if (found != hooks.end() && count++ < slots.size()) slots[count - 1] = {import, &*found};
  });
  const auto is_imported = [&](const Hook& each) {
    return std::ranges::count(slots, &each, &Slot::hook) != 0;
  };
  if (count > slots.size() ||
      !std::ranges::all_of(std::span(hooks).subspan(kHooksForPython), is_imported)) {
    return false;
  }

  for (const Hook& each : hooks) *each.original = library.function(each.name);
  if (!interpose(library, std::span(hooks).first(kHooksForPython), loaded)) return false;
  return std::ranges::all_of(std::span(slots).first(count), [&](const Slot& slot) {
    return library.rebind(slot.import, slot.hook->wrapper);
  });
}

}  // namespace

void follow_gloo(const LoadedObject& library, const LoadedObjects& loaded) {
  if (library.find(kAnyOfGloo) != nullptr && !take_calls(library, loaded))
    annotation::note_not_recorded("Gloo's groups and waits with this build of PyTorch");
}

}  // namespace furrow::torch
