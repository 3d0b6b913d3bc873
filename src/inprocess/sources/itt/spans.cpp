// What may overlap: overlapped tasks, regions, frames and events.

#include "inprocess/sources/itt/calls.h"
#include "inprocess/support/lock_free_map.h"
#include "inprocess/support/registry.h"

namespace furrow::itt {
namespace {

using recorder::Recorder;

constexpr Operation kOverlapped = operation("__itt_task_begin_overlapped");
constexpr Operation kRegion = operation("__itt_region_begin");
constexpr Operation kFrame = operation("__itt_frame_begin");
constexpr Operation kEventEnd = operation("__itt_event_end");

// The program's ids are long, and may be used again. The trace's are neither.
FURROW_SPARSE constinit LockFreeMap open_things;
constexpr recorder::SpanIds& span_ids = recorder::span_ids_of(kDomain);

constinit Registry<int> events_by_name;
constinit Registry<const char*> event_names;
constinit std::atomic<int> events_made{0};

uint64_t key_of(Operation operation, const DomainHandle* domain, const Id& id) {
  uint64_t key = hash_of(static_cast<uint64_t>(operation), annotation::view_of(name_of(domain)));
  for (const uint64_t part : id.parts) key = mix(key, part);
  return key;
}

void begin_span(Operation operation, uint64_t key, const Named& named) {
  Recorder recorder(kDomain);
  if (const auto open = open_things.get(key); open && !span_ids.is_parents(*open)) {
    if (operation != kFrame) recorder.count(Notice::kOpenId);  // for a frame ITT allows it
    return;
  }
  const uint64_t id = span_ids.issue();
  if (!open_things.put(key, id)) return recorder.count(Notice::kTooManyOpen);
  recorder.start(span_ids, id, operation, named.in(recorder));
}

void end_span(uint64_t key) { Recorder(kDomain).stop(span_ids, open_things.take(key).value_or(0)); }

// The times at which the calling thread started an event and has not ended it. Only the latest are
// kept, since an event need never be ended.
class Starts {
 public:
  static constexpr Ticks kUnwanted = 0;

  explicit Starts(int event)
      : key_(key_of(kEventEnd, nullptr, {{static_cast<uint64_t>(event), pthread_self()}})),
        count_(open_things.take(key_).value_or(0)) {}

  bool push(Ticks time) {
    return open_things.put(key_at(count_), time) && open_things.put(key_, count_ + 1);
  }

  std::optional<Ticks> pop() {
    if (count_ == 0) return std::nullopt;
    if (count_ > 1) open_things.put(key_, count_ - 1);
    return open_things.take(key_at(count_ - 1));
  }

 private:
  static constexpr uint64_t kKept = 64;

  [[nodiscard]] uint64_t key_at(uint64_t index) const { return mix(key_, index % kKept); }

  uint64_t key_;
  uint64_t count_;
};

const char* name_of(int event) {
  const auto* entry = event_names.find(static_cast<uint64_t>(event), "");
  if (entry == nullptr) Recorder(kDomain).count(Notice::kBadHandle);
  return entry == nullptr ? nullptr : entry->value;
}

}  // namespace

void begin_overlapped(const DomainHandle* domain, Id id, Id /*parent*/, const StringHandle* name) {
  begin_span(kOverlapped, key_of(kOverlapped, domain, id), {domain, name});
}
void end_overlapped(const DomainHandle* domain, Id id) {
  end_span(key_of(kOverlapped, domain, id));
}

void begin_region(const DomainHandle* domain, Id id, Id /*parent*/, const StringHandle* name) {
  begin_span(kRegion, key_of(kRegion, domain, id), {domain, name});
}
void end_region(const DomainHandle* domain, Id id) { end_span(key_of(kRegion, domain, id)); }

void begin_frame(const DomainHandle* domain, const Id* id) {
  begin_span(kFrame, key_of(kFrame, domain, id == nullptr ? Id{} : *id),
             {nullptr, name_of(domain)});
}
void end_frame(const DomainHandle* domain, const Id* id) {
  end_span(key_of(kFrame, domain, id == nullptr ? Id{} : *id));
}

uint64_t timestamp() { return ring::read_clock(recorder::session::settings().clock); }

void submit_frame(const DomainHandle* domain, const Id* /*id*/, uint64_t begin, uint64_t end) {
  Recorder recorder(kDomain);
  const Ticks now = recorder.now();
  if (end == kNoTimestamp) end = now;
  if (begin < recorder::session::joined_at() || begin > end || end > now) {
    return recorder.count(Notice::kBadTimes);
  }
  recorder.interval(operation("__itt_frame_submit"), Named(nullptr, name_of(domain)).in(recorder),
                    begin, end);
}

int create_event(const char* name, int bytes) {
  if (name == nullptr) name = "(null)";
  const std::string_view text(name, strnlen(name, bytes > 0 ? static_cast<size_t>(bytes) : ~0U));
  const auto* entry = events_by_name.find_or_add(0, text, [](auto& fresh) {
    fresh.value = ++events_made;
    event_names.find_or_add(static_cast<uint64_t>(fresh.value), "", [&fresh](auto& numbered) {
      numbered.value = annotation::permanent_copy(fresh.text());
    });
  });
  return entry == nullptr ? 0 : entry->value;
}

// An event need have no end, so its start is a mark.
int start_event(int event) {
  const char* name = name_of(event);
  if (name == nullptr) return 0;
  Recorder recorder(kDomain);
  const bool is_wanted =
      recorder.mark(operation("__itt_event_start"), Named(nullptr, name).in(recorder));
  if (!Starts(event).push(is_wanted ? recorder.now() : Starts::kUnwanted)) {
    recorder.count(Notice::kTooManyOpen);
  }
  return 0;
}

int end_event(int event) {
  const char* name = name_of(event);
  if (name == nullptr) return 0;
  Recorder recorder(kDomain);
  const std::optional<Ticks> start = Starts(event).pop();
  if (!start) {
    recorder.count(Notice::kUnknownStop);
  } else if (*start != Starts::kUnwanted) {
    recorder.interval_regardless(kEventEnd, Named(nullptr, name).in(recorder), *start,
                                 recorder.now());
  }
  return 0;
}

}  // namespace furrow::itt
