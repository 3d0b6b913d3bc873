// What rocpd calls the things in a trace.
#pragma once

#include <string>

#include "trace/format/label.h"

namespace furrow::output::rocpd {

// The table that a label's events go in.
enum class EventTable : uint8_t { kRegion, kSample, kCounter, kKernel, kCopy, kAllocation };

EventTable table_of(const trace::Label& label);
std::string category_of(const trace::Label& label);
std::string name_of(const trace::Label& label);
std::string extdata_of(const trace::Label& label);

std::string_view type_of(ArgType type);
std::string text_of(ArgType type, uint64_t word);

}  // namespace furrow::output::rocpd
