// The recorder's side of the native back end of furrow/instrumentation.h.

#include <furrow/detail/link.h>

#include "common/discovery/module.h"
#include "inprocess/recorder/named_range.h"
#include "inprocess/sources/annotation/ranges.h"

namespace furrow::native {
namespace {

using recorder::Recorder;
using recorder::Subject;

constexpr Domain kDomain = Domain::kUser;
constexpr Stack kStack = stack_of(kDomain);
constexpr recorder::Style kStyle = annotation::style_of(annotation::kNoScope<kDomain>);
constexpr Operation kRange = operation("traceRangeStart");

static_assert(FURROW_GATE_OPEN == recorder::gate::kRecorder &&
              FURROW_TIME_SHIFT == ring::kValueShift);
static_assert(offsetof(recorder::Thread, ring) == 0 && offsetof(ring::Header, head) == 0);

// Text in read-only memory cannot change, so its address is enough to know it by.
bool is_literal(const furrow_link& link, const char* name) {
  const auto address = reinterpret_cast<uintptr_t>(name);
  return __atomic_load_n(&link.calls, __ATOMIC_ACQUIRE) != nullptr &&
         address >= link.read_only_begin && address < link.read_only_end;
}

void begin_range(const furrow_link* link, const char* name) {
  annotation::open_level(kStack);
  const uint32_t listeners = recorder::gate::listeners(kDomain);
  const auto note_literal = [=](recorder::NameCache& names, ring::Word tag) {
    if (listeners == recorder::gate::kRecorder && is_literal(*link, name))
      names.remember_literal(reinterpret_cast<uintptr_t>(name) + link->salt, tag);
  };
  recorder::begin_named_range(listeners, kDomain, kRange, name, kStyle, note_literal);
}

constexpr furrow_calls kCalls = {
    begin_range,
    [] { annotation::pop(kDomain, kStack); },
    [](const char* name) {
      Recorder recorder(kDomain);
      recorder.mark(operation("traceMark"), Subject::text(recorder.checked(name)));
    },
    [](const char* name, double value) {
      Recorder recorder(kDomain);
      recorder.mark(operation("traceCounter"), Subject::text(recorder.checked(name)),
                    {Value::of_real(value).bits});
    },
};

intptr_t distance(const void* from, const void* to) {
  return reinterpret_cast<intptr_t>(to) - reinterpret_cast<intptr_t>(from);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const furrow_calls* furrow_connect_1(furrow_link* link) {
  static constinit std::atomic<uintptr_t> links_made{0};
  if (!annotation::join(kDomain)) return nullptr;
  // One thread fills it in. Others make do with the calls meanwhile.
  if (uintptr_t none = 0;
      !std::atomic_ref(link->salt).compare_exchange_strong(none, ++links_made << 48 | 1)) {
    return &kCalls;
  }
  link->lane_offset = distance(furrow_thread_pointer(), &recorder::this_thread);
  link->level_offset =
      distance(furrow_thread_pointer(), &annotation::open_ranges[index_of(kStack)]);
  link->literals_offset = distance(&recorder::busy_thread, recorder::busy_thread.names.literals());
  link->busy = reinterpret_cast<furrow_lane*>(&recorder::busy_thread);
  link->end_tag = ring::tag(ring::Kind::kEnd, index_of(kStack));
  // The link is in the data of the module that it serves.
  const AddressRange read_only = module_at(link).extent(PF_W);
  link->read_only_begin = read_only.begin;
  link->read_only_end = read_only.end;
  __atomic_store_n(&link->calls, &kCalls, __ATOMIC_RELEASE);
  const auto* gate = reinterpret_cast<const uint32_t*>(&recorder::gate::words[index_of(kDomain)]);
  __atomic_store_n(&link->gate, gate, __ATOMIC_RELEASE);
  return &kCalls;
}

}  // namespace furrow::native
