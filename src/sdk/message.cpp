#include "sdk/message.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "probe/system.h"
#include "ring/bell.h"

namespace furrow::sdk {

void warn(std::initializer_list<std::string_view> parts) {
  const ring::KeepErrno keep;
  probe::FixedText<2048> line;
  line << "furrow: warning: ";
  for (const std::string_view part : parts) line << part;
  line << "\n";
  syscall(SYS_write, STDERR_FILENO, line.c_str(), line.view().size());
}

}  // namespace furrow::sdk
