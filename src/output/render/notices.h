// What a person is told about a recording itself. Formats for programs keep all of its notices.
#pragma once

#include <vector>

#include "trace/read/trace.h"

namespace furrow::output {

// What a command tells about.
enum class Subject : uint8_t {
  kTimestamps,  // when things happened
  kDurations,   // only how long they took
};

// Those that bear on the subject and on what the trace's filter keeps. Damage and dropped events
// always do.
std::vector<trace::NoticeEntry> notices_on(const trace::Trace& trace, Subject subject);

// With its count, where the message wants one.
std::string text_of(const trace::NoticeEntry& notice);
std::string_view name_of(Severity severity);

std::string ending_of(const trace::Trace& trace);  // "Exited with status 0"

}  // namespace furrow::output
