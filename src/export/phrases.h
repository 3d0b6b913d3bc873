// Wording that several outputs share.
#pragma once

#include <string>

#include "trace/trace.h"

namespace furrow::exporting {

std::string ending_of(const trace::Outcome& outcome);  // "Exited with status 0"
// With its count, where the message wants one.
std::string text_of(const trace::NoticeEntry& notice);
std::string_view name_of(Severity severity);

}  // namespace furrow::exporting
