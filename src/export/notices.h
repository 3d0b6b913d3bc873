// Which of a trace's notices a person is told. Formats for programs keep them all.
#pragma once

#include <vector>

#include "trace/trace.h"

namespace furrow::exporting {

// What a command tells about.
enum class Subject : uint8_t {
  kMoments,    // when things happened
  kDurations,  // only how long they took
};

// Those that bear on the subject and on what the trace's filter keeps. Damage and dropped events
// always do.
std::vector<trace::NoticeEntry> notices_on(const trace::Trace& trace, Subject subject);

}  // namespace furrow::exporting
