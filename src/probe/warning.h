#pragma once

#include <initializer_list>
#include <string_view>

#include "probe/system.h"
#include "ring/keep_errno.h"

namespace furrow::probe {

// One line on standard error, for what no status can carry: tools run with no recording to take a
// notice.
inline void warn(std::initializer_list<std::string_view> parts) {
  const ring::KeepErrno keep;
  FixedText<2048> line;
  line << "furrow: warning: ";
  for (const std::string_view part : parts) line << part;
  line << "\n";
  syscall(SYS_write, STDERR_FILENO, line.c_str(), line.view().size());
}

}  // namespace furrow::probe
