#include "rocprofiler/sdk/ompt/entry_points.h"

#include "common/model/openmp.h"
#include "rocprofiler/sdk/ompt/slots.h"

namespace furrow::sdk::ompt {
namespace {

using EntryPoints = rocprofiler_ompt_callback_functions_t;

constinit EntryPoints of_runtime{};

// Tools call these from signal handlers, so this allocates nothing: a word with no row gives null.
void point_to_slot(ompt_data_t** word, size_t slot) {
  if (word == nullptr || *word == nullptr) return;
  auto* row = static_cast<ompt_data_t*>((*word)->ptr);
  *word = row != nullptr ? row + slot : nullptr;
}

// The functions take nothing that says which tool is asking, so each tool has copies of its own.
template <size_t kSlot>
void personalize(EntryPoints& functions) {
  constexpr int kInformationGiven = 2;
  functions.ompt_get_thread_data = [] {
    ompt_data_t* thread = of_runtime.ompt_get_thread_data();
    point_to_slot(&thread, kSlot);
    return thread;
  };
  functions.ompt_get_parallel_info = [](int ancestor, ompt_data_t** region, int* team_size) {
    const int result = of_runtime.ompt_get_parallel_info(ancestor, region, team_size);
    if (result == kInformationGiven) point_to_slot(region, kSlot);
    return result;
  };
  functions.ompt_get_task_info = [](int ancestor, int* flags, ompt_data_t** task,
                                    ompt_frame_t** frame, ompt_data_t** region,
                                    int* thread_number) {
    const int result =
        of_runtime.ompt_get_task_info(ancestor, flags, task, frame, region, thread_number);
    if (result == kInformationGiven) {
      point_to_slot(task, kSlot);
      point_to_slot(region, kSlot);
    }
    return result;
  };
}

constexpr auto kPersonalizers = []<size_t... kSlots>(std::index_sequence<kSlots...>) {
  return std::array{personalize<kSlots>...};
}(std::make_index_sequence<kMostTools + 1>());

}  // namespace

void look_up_entry_points(ompt_function_lookup_t lookup){
#define FURROW_LOOK_UP(name) \
  of_runtime.ompt_##name = reinterpret_cast<ompt_##name##_t>(lookup("ompt_" #name));
    FURROW_OMPT_INQUIRIES(FURROW_LOOK_UP)
#undef FURROW_LOOK_UP
}

EntryPoints entry_points_for(const Tool& tool) {
  EntryPoints functions = of_runtime;
  kPersonalizers[slot_of(tool)](functions);
  return functions;
}

}  // namespace furrow::sdk::ompt
