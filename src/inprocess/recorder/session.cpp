#include "inprocess/recorder/session.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>
#include <cstring>

#include "common/model/recorder_link.h"
#include "inprocess/recorder/gate.h"
#include "inprocess/recorder/pause.h"
#include "inprocess/recorder/thread.h"
#include "inprocess/recorder/yama.h"

namespace furrow::recorder::session {
namespace {

constinit Path folder;
constinit Ticks join_time = 0;
constinit uint32_t joined_pid = 0;
constinit ring::Control* shared_control = nullptr;
// A copy, out of reach of a scribble on shared memory.
constinit ring::Settings own_settings;

bool find_folder() {
  if (folder.view().empty()) {
    if (const char* named = secure_getenv(ring::kSessionVariable)) folder << named;
  }
  return !folder.view().empty();
}

ring::Control* map_control() {
  if (!find_folder()) return nullptr;
  const BriefFile file(path_of(ring::kControlFile).c_str(), O_RDWR);
  if (!file.is_open() || syscall(SYS_lseek, file.fd(), 0L, SEEK_END) != sizeof(ring::Control))
    return nullptr;
  void* memory = file.map(sizeof(ring::Control));
  if (memory == MAP_FAILED) return nullptr;
  auto* mapped = static_cast<ring::Control*>(memory);
  if (mapped->protocol != ring::kProtocol) {
    munmap(memory, sizeof(ring::Control));
    return nullptr;
  }
  const auto page = static_cast<size_t>(getpagesize());
  syscall(SYS_mprotect, memory, offsetof(ring::Control, canary) / page * page, PROT_READ);
  return mapped;
}

// A selection is three pages, which most recordings can leave untouched.
void copy_settings(const ring::Settings& shared) {
  std::memcpy(
      static_cast<void*>(&own_settings), &shared,
      shared.selection.is_everything() ? offsetof(ring::Settings, selection) : sizeof shared);
}

void join_now() {
  const KeepErrno keep;
  const Ticks began = ring::read_counter();
  shared_control = map_control();
  if (shared_control != nullptr) {
    copy_settings(shared_control->settings);
    join_time = ring::read_clock(own_settings.clock);
    joined_pid = process_id();
    allow_sampler();
    selection::begin();
    if (&kIsPreloaded != nullptr) switch_offsets = &shared_control->switch_offsets;
    if (!own_settings.selection.capture.is_empty()) tell_where_switches_are();
    watch_threads();
    if (own_settings.paused) set_paused(0, true);
    hold_switch = &shared_control->hold;
    follow_any_new_hold();
    shared_control->start_costs.programs.add_since(began);
  }
  const uint32_t bits = gate::kRecorder |
                        (own_settings.clock == ring::ClockKind::kSystem ? gate::kSystemClock : 0) |
                        (own_settings.selection.is_everything() ? 0 : gate::kSelection);
  for (size_t index = 0; index < kDomains.size(); ++index) {
    const auto domain = static_cast<Domain>(index);
    if (shared_control != nullptr && own_settings.records(domain)) {
      gate::raise(domain, bits);
    }
    gate::lower(domain, gate::kUndecided);
  }
}

bool is_behind_preloaded_copy() {
  const KeepErrno keep;
  const void* first = dlsym(RTLD_DEFAULT, "furrow_recorder_link");
  if (first == nullptr) dlerror();
  return first != nullptr && first != reinterpret_cast<void*>(&furrow_recorder_link);
}

// Before the program can change its environment. Calls from earlier constructors join by
// themselves, and so does a copy of the recorder that stands behind the preloaded one.
[[gnu::constructor]] void join_at_load() {
  if (!find_folder() || !is_behind_preloaded_copy()) join();
}

}  // namespace

bool join() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, join_now);
  return shared_control != nullptr;
}

const ring::Settings& settings() { return own_settings; }
ring::Control& control() { return *shared_control; }
Ticks joined_at() { return join_time; }

Ticks process_start() {
  return process_id() == joined_pid ? join_time : ring::read_clock(own_settings.clock);
}

Path path_of(std::string_view file) {
  Path path = folder;
  path << "/" << file;
  return path;
}

bool collector_lives() {
  if (shared_control->closed != 0) return false;
  constexpr Ticks kLately = 1 << 26;  // at 3 GHz, about one round of the collector's
  if (ring::read_clock(own_settings.clock) - shared_control->alive_at < kLately) return true;
  const KeepErrno keep;
  const BriefFile file(path_of(ring::kControlFile).c_str(), O_RDONLY);
  // A process that has changed its root or user cannot look. It goes by the collector's progress.
  if (!file.is_open()) return true;
  return syscall(SYS_flock, file.fd(), LOCK_SH | LOCK_NB) != 0;
}

void count(Notice notice) {
  shared_control->counts[index_of(notice)].fetch_add(1, std::memory_order_relaxed);
}

void remark(Notice notice, std::initializer_list<std::string_view> detail) {
  FixedText<ring::Remark::kTextBytes> text;
  for (const std::string_view part : detail) text << part;
  shared_control->remark(notice, text.view());
}

}  // namespace furrow::recorder::session
