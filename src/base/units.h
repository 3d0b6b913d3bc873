#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace furrow {

std::string readable_duration(uint64_t ns);                      // "1.25 ms"
std::string readable_bytes(uint64_t bytes);                      // "3.10 MiB"
std::string readable_count(uint64_t count);                      // "12,345"
std::string readable_share(double fraction);                     // "12.5%"
std::string counted(uint64_t count, std::string_view singular);  // "2 threads"

}  // namespace furrow
