#pragma once

#include <initializer_list>
#include <string_view>

#include "common/support/keep_errno.h"
#include "inprocess/support/system.h"

namespace furrow {

// One line on standard error, for what no status can carry: tools run with no recording to take a
// notice.
inline void warn(std::initializer_list<std::string_view> parts) {
  const KeepErrno keep;
  FixedText<2048> line;
  line << "furrow: warning: ";
  for (const std::string_view part : parts) line << part;
  line << "\n";
  syscall(SYS_write, STDERR_FILENO, line.c_str(), line.view().size());
}

}  // namespace furrow
