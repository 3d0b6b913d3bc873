#pragma once

#include <cstdio>
#include <string>

#include "base/text.h"

namespace furrow::rocprofv3 {

inline void say(const std::string& message) {
  std::fputs(("rocprofv3: " + printable(to_utf8(message)) + "\n").c_str(), stderr);
}

inline void warn(const std::string& message) { say("warning: " + message); }

}  // namespace furrow::rocprofv3
