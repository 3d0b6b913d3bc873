#include "sources/annotation/ranges.h"

#include "probe/recorder.h"

namespace furrow::annotation {

bool join(Domain domain) {
  if (!probe::session::join()) return false;
  probe::gate::lower(domain, probe::gate::kToolsUnknown);
  return probe::gate::is_recorded(domain);
}

namespace {

[[gnu::noinline]] int pop_in_general(Domain domain, Stack stack, int level) {
  probe::Recorder recorder(domain, stack);
  if (level < 0) {
    recorder.count(Notice::kUnmatchedPop);
  } else {
    recorder.end();
  }
  return level;
}

}  // namespace

[[gnu::noinline]] int pop_slowly(Domain domain, Stack stack, int level) {
  if (level >= 0 && probe::careful_end(probe::gate::listeners(domain), stack)) return level;
  return pop_in_general(domain, stack, level);
}

}  // namespace furrow::annotation
