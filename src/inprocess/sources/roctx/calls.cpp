#include "inprocess/sources/roctx/calls.h"

#include "inprocess/recorder/named_range.h"
#include "inprocess/recorder/pause.h"
#include "inprocess/recorder/session.h"
#include "inprocess/sources/roctx/roctracer_hook.h"

namespace furrow::roctx {
namespace {

using recorder::Recorder;
using recorder::Subject;

constexpr recorder::SpanIds& span_ids = recorder::span_ids_of(kDomain);

uint32_t listeners_but_tools() {
  return recorder::gate::listeners(kDomain) & ~recorder::gate::kAnyTools;
}
bool nobody_listens() { return listeners_but_tools() == 0; }

int pause_or_resume(roctx_thread_id_t tid, bool paused) {
  // A pause holds for every domain, so it counts even when ROCTx itself is not recorded.
  if (recorder::session::join() && !recorder::set_paused(tid, paused)) {
    recorder::session::count(Notice::kBadThreadId);
  }
  return 0;
}

int name_resource(Operation operation, const char* name, uint64_t handle) {
  Recorder(kDomain).name_handle(operation, handle, name);
  return 0;
}

}  // namespace

[[gnu::noinline]] int push_slowly(const char* name, int level) {
  const uint32_t listeners = listeners_but_tools();
  if ((listeners & recorder::gate::kRoctracer) != 0) tell_roctracer(RoctracerCall::kPush, name);
  recorder::begin_named_range(listeners, kDomain, operation("roctxRangePushA"), name, {},
                              [](auto&&... /*recalled*/) {});
  return level;
}

[[gnu::noinline]] int pop_slowly(int level) {
  if (nobody_listens()) return level;
  if (level < 0) {
    Recorder(kDomain).count(Notice::kUnmatchedPop);
  } else if (!recorder::checked_end(listeners_but_tools(), stack_of(kDomain))) {
    Recorder(kDomain).end();
  }
  tell_roctracer(RoctracerCall::kPop);
  return level;
}

int push_bypassing_tools(const char* name) { return push(name, listeners_but_tools()); }
int pop_bypassing_tools() { return pop(listeners_but_tools()); }

void mark(const char* name) {
  if (nobody_listens()) return;
  tell_roctracer(RoctracerCall::kMark, name);
  Recorder recorder(kDomain);
  recorder.mark(operation("roctxMarkA"), Subject::text(recorder.checked(name)));
}

roctx_range_id_t start(const char* name) {
  const uint64_t id = span_ids.issue();
  if (nobody_listens()) return id;
  tell_roctracer(RoctracerCall::kStart, name, id);
  Recorder recorder(kDomain);
  recorder.start(span_ids, id, operation("roctxRangeStartA"),
                 Subject::text(recorder.checked(name)));
  return id;
}

void stop(roctx_range_id_t id) {
  if (nobody_listens()) return;
  Recorder(kDomain).stop(span_ids, id);
  tell_roctracer(RoctracerCall::kStop, nullptr, id);
}

int get_thread_id(roctx_thread_id_t* tid) {
  if (tid == nullptr) return -1;
  *tid = thread_id();
  return 0;
}

int pause(roctx_thread_id_t tid) { return pause_or_resume(tid, true); }
int resume(roctx_thread_id_t tid) { return pause_or_resume(tid, false); }

int name_thread(const char* name) {
  Recorder recorder(Domain::kFurrow);  // the name serves every domain
  recorder.name_thread(ring::NameSource::kUser, recorder.checked(name));
  return 0;
}

int name_agent(const char* name, const hsa_agent_s* agent) {
  // An agent is a struct of one 64-bit handle, which is what identifies it.
  const bool readable = agent != nullptr && !nobody_listens();
  return name_resource(operation("roctxNameHsaAgent"), name,
                       readable ? *reinterpret_cast<const uint64_t*>(agent) : 0);
}

int name_device(const char* name, int device) {
  return name_resource(operation("roctxNameHipDevice"), name, static_cast<uint64_t>(device));
}

int name_stream(const char* name, const ihipStream_t* stream) {
  return name_resource(operation("roctxNameHipStream"), name, reinterpret_cast<uintptr_t>(stream));
}

}  // namespace furrow::roctx
