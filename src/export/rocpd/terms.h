// What rocpd calls the things in a trace.
#pragma once

#include <string>

#include "trace/label.h"

namespace furrow::exporting::rocpd {

// The table that a label's events go in.
enum class Home : uint8_t { kRegion, kSample, kCounter, kKernel, kCopy, kAllocation };

Home home_of(const trace::Label& label);
std::string category_of(const trace::Label& label);
std::string name_of(const trace::Label& label);
std::string extdata_of(const trace::Label& label);

std::string_view type_of(ArgType type);
std::string text_of(ArgType type, uint64_t word);
double real_of(ArgType type, uint64_t word);

}  // namespace furrow::exporting::rocpd
