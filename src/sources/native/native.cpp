// The recorder's side of the native back end of furrow/instrumentation.h.

#include <furrow/detail/link.h>
#include <link.h>

#include <span>

#include "probe/recorder.h"
#include "sources/annotation/ranges.h"

namespace furrow::native {
namespace {

using probe::Recorder;
using probe::Subject;

constexpr Domain kDomain = Domain::kUser;
constexpr Stack kStack = stack_of(kDomain);
constexpr probe::Style kStyle = annotation::style_of(annotation::kNoScope<kDomain>);
constexpr Operation kRange = operation("traceRangeStart");

static_assert(FURROW_GATE_OPEN == probe::gate::kRecorder && FURROW_TIME_SHIFT == ring::kValueShift);
static_assert(offsetof(probe::Thread, ring) == 0 && offsetof(ring::Header, head) == 0);

// Text in read-only memory cannot change, so its address is enough to know it by.
bool is_literal(const furrow_link& link, const char* name) {
  const auto address = reinterpret_cast<uintptr_t>(name);
  return __atomic_load_n(&link.calls, __ATOMIC_ACQUIRE) != nullptr &&
         address >= link.read_only_begin && address < link.read_only_end;
}

void begin_range(const furrow_link* link, const char* name) {
  annotation::open_level(kStack);
  const uint32_t listeners = probe::gate::listeners(kDomain);
  const auto recall = [=](probe::NameCache& names) {
    const ring::Word tag = names.recall(name, kStyle);
    if (tag == 0) return names.recall_by_content(kRange, name, kStyle);
    if (listeners == probe::gate::kRecorder && is_literal(*link, name)) {
      names.remember_literal(reinterpret_cast<uintptr_t>(name) + link->salt, tag);
    }
    return tag;
  };
  if (!probe::careful_begin(listeners, kStack, recall)) {
    Recorder(kDomain).begin_and_remember(kRange, name, kStyle);
  }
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

// The link is in the data of the module that it serves, and read-only segments come before those.
int find_read_only(dl_phdr_info* info, size_t /*size*/, void* data) {
  auto& link = *static_cast<furrow_link*>(data);
  uintptr_t begin = 0;
  uintptr_t end = 0;
  bool is_past = false;
  for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    const uintptr_t address = info->dlpi_addr + segment.p_vaddr;
    is_past = is_past || (segment.p_flags & PF_W) != 0;
    if (!is_past) {
      if (end == 0) begin = address;
      end = address + segment.p_memsz;
    } else if (reinterpret_cast<uintptr_t>(&link) - address < segment.p_memsz) {
      link.read_only_begin = begin;
      link.read_only_end = end;
      return 1;
    }
  }
  return 0;
}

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
  link->lane_offset = distance(furrow_thread_pointer(), &probe::this_thread);
  link->level_offset =
      distance(furrow_thread_pointer(), &annotation::open_ranges[index_of(kStack)]);
  link->literals_offset = distance(&probe::busy_thread, probe::busy_thread.names.literals());
  link->busy = reinterpret_cast<furrow_lane*>(&probe::busy_thread);
  link->end_tag = ring::tag(ring::Kind::kEnd, index_of(kStack));
  dl_iterate_phdr(find_read_only, link);
  __atomic_store_n(&link->calls, &kCalls, __ATOMIC_RELEASE);
  const auto* gate = reinterpret_cast<const uint32_t*>(&probe::gate::words[index_of(kDomain)]);
  __atomic_store_n(&link->gate, gate, __ATOMIC_RELEASE);
  return &kCalls;
}

}  // namespace furrow::native
