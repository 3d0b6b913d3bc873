// Preloaded into rocminfo, which looks for the driver's module and device before it starts HSA.
#include <dlfcn.h>
#include <fcntl.h>

#include <cstdarg>
#include <cstdio>
#include <cstring>

FILE* popen(const char* command, const char* mode) {
  const auto next = reinterpret_cast<decltype(&popen)>(dlsym(RTLD_NEXT, "popen"));
  return next(std::strcmp(command, "lsmod | grep amdgpu") == 0 ? "echo amdgpu" : command, mode);
}

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return openat(AT_FDCWD, std::strcmp(path, "/dev/kfd") == 0 ? "/dev/null" : path, flags, mode);
}
