// Fills the table of each copy of ITT's static part, which finds this library through
// INTEL_LIBITTNOTIFY64.

#include <cstdarg>
#include <cstdio>

#include "common/discovery/module.h"
#include "inprocess/sources/annotation/ranges.h"
#include "inprocess/sources/itt/calls.h"

namespace furrow::itt {
namespace {

using DomainPointer = const DomainHandle*;
using Text = const StringHandle*;

struct Offer {
  template <typename Callable>
  Offer(std::string_view name, Callable callable)
      : name(name), function(reinterpret_cast<Function>(+callable)) {}

  std::string_view name;  // without __itt_
  Function function;
};

void note_own_time(uint64_t time) {
  if (time == 0 || time == kNoTimestamp) return;
  annotation::note_not_recorded("the times given to ITT's _ex functions, but those of the calls");
}

// The _ex form of a function, with a clock and a time after its first argument.
template <auto kCall, typename Signature = decltype(kCall)>
struct Timed;

template <auto kCall, typename First, typename... Rest>
struct Timed<kCall, void (*)(First, Rest...)> {
  static void call(First first, const void* /*clock*/, uint64_t time, Rest... rest) {
    note_own_time(time);
    kCall(first, rest...);
  }
};

template <int64_t kSign>
void step_counter(CounterHandle* counter, uint64_t amount) {
  add_to_counter(counter, static_cast<int64_t>(amount * static_cast<uint64_t>(kSign)));
}

template <int64_t kSign>
void step_named_counter(DomainPointer domain, Text name, uint64_t amount) {
  step_counter<kSign>(create_counter(name_of(name), name_of(domain), DataType::kU64), amount);
}

void add_formatted(DomainPointer domain, Text format, va_list values) {
  if (format == nullptr || format->text == nullptr) return add_text(domain, format, nullptr, 0);
  const KeepErrno keep;
  std::array<char, kMaxTagBytes + 2> text{};
  std::vsnprintf(text.data(), text.size(), format->text, values);
  add_text(domain, format, text.data(), 0);
}

void add_formatted_to_task(DomainPointer domain, Text format, ...) {
  va_list values;
  va_start(values, format);
  add_formatted(domain, format, values);
  va_end(values);
}

void add_formatted_to_overlapped(DomainPointer domain, Id /*id*/, Text format, ...) {
  va_list values;
  va_start(values, format);
  add_formatted(domain, format, values);
  va_end(values);
}

void name_thread(const char* name) {
  recorder::Recorder recorder(kDomain);
  recorder.name_thread(ring::NameSource::kUser, recorder.checked(name));
}

template <bool kPaused>
void pause_scoped(int scope) {
  constexpr int kHost = 1;
  if ((scope & kHost) != 0) recorder::set_paused(0, kPaused);
}

int skip() {
  annotation::note_not_recorded("ITT's histograms, relations, task groups and legacy marks");
  return 0;
}

void offer(const StaticPart& part, std::initializer_list<Offer> offers) {
  for (const FunctionInfo* info = part.functions; info->name != nullptr; ++info) {
    std::string_view name = info->name;
    if (name.starts_with("__itt_")) name.remove_prefix(sizeof "__itt_" - 1);
    const auto* found = std::ranges::find(offers, name, &Offer::name);
    if (found != offers.end()) *info->place = found->function;
  }
}

// A pause holds for every domain, so it counts even when ITT itself is not recorded.
void offer_control(const StaticPart& part) {
  offer(part, {{"pause", [] { recorder::set_paused(0, true); }},
               {"resume", [] { recorder::set_paused(0, false); }},
               {"pause_scoped", pause_scoped<true>},
               {"resume_scoped", pause_scoped<false>},
               {"detach", recorder::pause_for_good},
               {"thread_ignore", [] { recorder::set_paused(thread_id(), true); }}});
}

void offer_events(const StaticPart& part) {
  // OpenCV, for one, annotates nothing unless a collector gives its version.
  offer(part, {{"api_version", [] { return +"Furrow"; }},
               {"domain_create", create_domain},
               {"string_handle_create", create_string},
               {"thread_set_name", name_thread},
               {"task_begin", begin_task},
               {"task_begin_ex", Timed<begin_task>::call},
               {"task_begin_fn", begin_function_task},
               {"task_begin_fn_ex", Timed<begin_function_task>::call},
               {"task_end", end_task},
               {"task_end_ex", Timed<end_task>::call},
               {"task_begin_overlapped", begin_overlapped},
               {"task_begin_overlapped_ex", Timed<begin_overlapped>::call},
               {"task_end_overlapped", end_overlapped},
               {"task_end_overlapped_ex", Timed<end_overlapped>::call},
               {"region_begin", begin_region},
               {"region_end", end_region},
               {"frame_begin_v3", begin_frame},
               {"frame_end_v3", end_frame},
               {"frame_submit_v3", submit_frame},
               {"get_timestamp", timestamp},
               {"event_create", create_event},
               {"event_start", start_event},
               {"event_end", end_event},
               {"marker", add_marker},
               {"marker_ex", Timed<add_marker>::call}});
  for (const char* name :
       {"histogram_submit", "relation_add", "relation_add_ex", "relation_add_to_current",
        "relation_add_to_current_ex", "task_group", "mark", "mark_global", "frame_begin"}) {
    offer(part, {{name, skip}});
  }
}

void offer_counters(const StaticPart& part) {
  offer(
      part,
      {{"counter_create",
        [](const char* name, const char* domain) {
          return create_counter(name, domain, DataType::kU64);
        }},
       {"counter_create_typed", create_counter},
       {"counter_destroy", destroy_counter},
       {"counter_create_v3",
        [](DomainPointer domain, const char* name, DataType type) {
          return create_counter(name, name_of(domain), type);
        }},
       {"counter_inc", [](CounterHandle* counter) { add_to_counter(counter, 1); }},
       {"counter_dec", [](CounterHandle* counter) { add_to_counter(counter, -1); }},
       {"counter_inc_delta", step_counter<1>},
       {"counter_dec_delta", step_counter<-1>},
       {"counter_inc_v3", [](DomainPointer in, Text name) { step_named_counter<1>(in, name, 1); }},
       {"counter_dec_v3", [](DomainPointer in, Text name) { step_named_counter<-1>(in, name, 1); }},
       {"counter_inc_delta_v3", step_named_counter<1>},
       {"counter_dec_delta_v3", step_named_counter<-1>},
       {"counter_set_value", set_counter},
       {"counter_set_value_v3", set_counter},
       {"counter_set_value_ex", Timed<set_counter>::call}});
}

// Metadata is recorded where it is added, whatever it is said to belong to.
template <typename Owner>
void add_numbers_to(DomainPointer domain, Owner /*owner*/, Text key, DataType type, size_t count,
                    const void* numbers) {
  add_numbers(domain, key, type, count, numbers);
}

template <typename Owner>
void add_text_to(DomainPointer domain, Owner /*owner*/, Text key, const char* text, size_t bytes) {
  add_text(domain, key, text, bytes);
}

void offer_metadata(const StaticPart& part) {
  offer(part, {{"metadata_add", add_numbers_to<Id>},
               {"metadata_add_with_scope", add_numbers_to<int>},
               {"metadata_str_add", add_text_to<Id>},
               {"metadata_str_add_with_scope", add_text_to<int>},
               {"formatted_metadata_add", add_formatted_to_task},
               {"formatted_metadata_add_overlapped", add_formatted_to_overlapped}});
}

// libomp has a copy too. OMPT tells all that it would, and it would slow every parallel region.
bool belongs_to_openmp(const StaticPart& part) {
  const std::string_view file = module_at(&part).file_name();
  return file.starts_with("libomp") || file.starts_with("libiomp") || file.starts_with("libgomp");
}

void offer_all(const StaticPart& part) {
  if (!recorder::session::join() || belongs_to_openmp(part)) return;
  offer_control(part);
  if (!annotation::join(kDomain)) return;
  offer_events(part);
  offer_counters(part);
  offer_metadata(part);
}

}  // namespace

// Other threads may be calling meanwhile. One that finds the initial function waits for this, but
// one that found an empty place would skip its call, so each place is written once.
extern "C" [[gnu::visibility("default")]] void __itt_api_init(const StaticPart* part,
                                                              int /*groups*/) {
  if (part == nullptr) return;
  offer_all(*part);
  for (const FunctionInfo* info = part->functions; info->name != nullptr; ++info) {
    if (*info->place == info->initial) *info->place = info->absent;
  }
}

}  // namespace furrow::itt
