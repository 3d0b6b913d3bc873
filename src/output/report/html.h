#pragma once

#include <string>

#include "output/report/names.h"

namespace furrow::report {

inline constexpr size_t kMostPageBytes = 9'500'000;

enum class Delivery : uint8_t { kFile, kServed };

// The page with its data. Its timeline is made as coarse as it takes to stay within the limit.
std::string page_html(const trace::Trace& trace, const Contents& contents, const Names& names,
                      Delivery delivery);

}  // namespace furrow::report
