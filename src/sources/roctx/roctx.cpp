#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>

#include "probe/gate.h"
#include "probe/pause.h"
#include "probe/quick.h"
#include "probe/recorder.h"
#include "probe/session.h"
#include "sources/roctx/roctracer_hook.h"
#include "sources/roctx/span_ids.h"

namespace furrow::roctx {
namespace {

using probe::NameCache;
using probe::Recorder;
using probe::Subject;
namespace gate = probe::gate;

constexpr Domain kDomain = Domain::kRoctx;

[[gnu::tls_model("initial-exec")]] constinit thread_local int open_ranges = 0;
constinit SpanIds span_ids;

[[gnu::constructor]] void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] { span_ids.disown_all(); });
}

bool nobody_listens() { return gate::listeners(kDomain) == 0; }

// These take and return the level so that the quick path can jump here, with no stack frame.
[[gnu::noinline]] int push_slowly(const char* name, int level) {
  if (gate::listeners(kDomain) == gate::kRecorder && probe::quick_begin<&NameCache::recall>(name)) {
    return level;
  }
  tell_roctracer(RoctracerCall::kPush, name);
  Recorder(kDomain).begin_and_remember(operation("roctxRangePushA"), name);
  return level;
}

[[gnu::noinline]] int pop_slowly(int level) {
  if (nobody_listens()) return level;
  if (level < 0) {
    Recorder(kDomain).count(Notice::kUnmatchedPop);
  } else {
    Recorder(kDomain).end();
  }
  tell_roctracer(RoctracerCall::kPop);
  return level;
}

int pause_or_resume(roctx_thread_id_t tid, bool paused) {
  // A pause holds for every domain, so it counts even when ROCTx itself is not recorded.
  if (probe::session::join() && !probe::set_paused(tid, paused)) {
    probe::session::count(Notice::kBadThreadId);
  }
  return 0;
}

int name_resource(Operation operation, const char* name, uint64_t handle) {
  Recorder recorder(kDomain);
  recorder.mark_even_if_paused(operation, Subject::text(recorder.checked(name)), {handle});
  return 0;
}

}  // namespace
}  // namespace furrow::roctx

using namespace furrow;
using namespace furrow::roctx;

[[gnu::aligned(64)]] int roctxRangePushA(const char* message) {
  const int level = open_ranges++;
  const uint32_t listeners = gate::listeners(kDomain);
  if (listeners == 0) [[likely]] {
    return level;
  }
  if (listeners == gate::kRecorder && probe::quick_begin<&NameCache::recall_short>(message))
      [[likely]] {
    return level;
  }
  return push_slowly(message, level);
}

[[gnu::aligned(64)]] int roctxRangePop() {
  const int level = open_ranges - 1;
  if (level < 0) [[unlikely]] {
    return pop_slowly(level);
  }
  open_ranges = level;
  const uint32_t listeners = gate::listeners(kDomain);
  if (listeners == 0) [[likely]] {
    return level;
  }
  if (listeners == gate::kRecorder && probe::quick_end(kDomain)) [[likely]] {
    return level;
  }
  return pop_slowly(level);
}

void roctxMarkA(const char* message) {
  if (nobody_listens()) return;
  tell_roctracer(RoctracerCall::kMark, message);
  Recorder recorder(kDomain);
  recorder.mark(operation("roctxMarkA"), Subject::text(recorder.checked(message)));
}

roctx_range_id_t roctxRangeStartA(const char* message) {
  const uint64_t id = span_ids.issue();
  if (nobody_listens()) return id;
  tell_roctracer(RoctracerCall::kStart, message, id);
  Recorder recorder(kDomain);
  const bool recorded =
      recorder.start(operation("roctxRangeStartA"), Subject::text(recorder.checked(message)), id);
  span_ids.set_fate(id, recorded ? SpanIds::Fate::kRecorded : SpanIds::Fate::kUnrecorded);
  return id;
}

void roctxRangeStop(roctx_range_id_t id) {
  if (nobody_listens()) return;
  switch (span_ids.retire(id)) {
    case SpanIds::Fate::kRecorded: Recorder(kDomain).stop(id); break;
    case SpanIds::Fate::kUnknown: Recorder(kDomain).count(Notice::kUnknownStop); break;
    case SpanIds::Fate::kUnrecorded: break;
  }
  tell_roctracer(RoctracerCall::kStop, nullptr, id);
}

int roctxProfilerPause(roctx_thread_id_t tid) { return pause_or_resume(tid, true); }
int roctxProfilerResume(roctx_thread_id_t tid) { return pause_or_resume(tid, false); }

int roctxNameOsThread(const char* name) {
  Recorder recorder(Domain::kFurrow);  // the name serves every domain
  recorder.name_thread(ring::NameSource::kUser, recorder.checked(name));
  return 0;
}

int roctxNameHsaAgent(const char* name, const hsa_agent_s* agent) {
  // An agent is a struct of one 64-bit handle, which is what identifies it.
  const bool readable = agent != nullptr && !nobody_listens();
  return name_resource(operation("roctxNameHsaAgent"), name,
                       readable ? *reinterpret_cast<const uint64_t*>(agent) : 0);
}

int roctxNameHipDevice(const char* name, int device_id) {
  return name_resource(operation("roctxNameHipDevice"), name, static_cast<uint64_t>(device_id));
}

int roctxNameHipStream(const char* name, const ihipStream_t* stream) {
  return name_resource(operation("roctxNameHipStream"), name, reinterpret_cast<uintptr_t>(stream));
}

int roctxGetThreadId(roctx_thread_id_t* tid) {
  if (tid == nullptr) return -1;
  *tid = probe::thread_id();
  return 0;
}
