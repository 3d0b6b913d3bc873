#include "sources/annotation/ranges.h"

#include "probe/recorder.h"

namespace furrow::annotation {

bool join(Domain domain) {
  if (!probe::session::join()) return false;
  probe::gate::lower(domain, probe::gate::kToolsUnknown);
  return (probe::gate::listeners(domain) & probe::gate::kRecorder) != 0;
}

bool begin_carefully(Domain domain, Stack stack, const char* name, probe::Style style,
                     Value payload) {
  const auto recall = [=](const probe::NameCache& names) { return names.recall(name, style); };
  return probe::careful_begin(probe::gate::listeners(domain), stack, recall, payload);
}

[[gnu::noinline]] int pop_slowly(Domain domain, Stack stack, int level) {
  if (level < 0) {
    probe::Recorder(domain).count(Notice::kUnmatchedPop);
  } else if (!probe::careful_end(probe::gate::listeners(domain), stack)) {
    probe::Recorder(domain, stack).end();
  }
  return level;
}

}  // namespace furrow::annotation
