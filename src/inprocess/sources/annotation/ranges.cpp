#include "inprocess/sources/annotation/ranges.h"

#include "inprocess/recorder/recorder.h"

namespace furrow::annotation {

bool join(Domain domain) {
  if (!recorder::session::join()) return false;
  recorder::gate::lower(domain, recorder::gate::kToolsUnknown);
  return recorder::gate::is_recorded(domain);
}

namespace {

[[gnu::noinline]] int pop_in_general(Domain domain, Stack stack, int level) {
  recorder::Recorder recorder(domain, stack);
  if (level < 0) {
    recorder.count(Notice::kUnmatchedPop);
  } else {
    recorder.end();
  }
  return level;
}

}  // namespace

[[gnu::noinline]] int pop_slowly(Domain domain, Stack stack, int level) {
  if (level >= 0 && recorder::checked_end(recorder::gate::listeners(domain), stack)) return level;
  return pop_in_general(domain, stack, level);
}

}  // namespace furrow::annotation
