// A file descriptor that closes itself. Part of Furrow; MIT licence.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace rocprofiler::sdk::codeobj::details {

class File {
 public:
  // Takes the result of the call that opens it.
  File(int descriptor, const char* name) : descriptor_(descriptor) {
    if (descriptor < 0) fail("cannot open ", name);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }

  [[noreturn]] static void fail(const char* action, const char* name) {
    const int error = errno;
    throw std::system_error(error, std::generic_category(), std::string(action) + name);
  }

 private:
  int descriptor_;
};

}  // namespace rocprofiler::sdk::codeobj::details
