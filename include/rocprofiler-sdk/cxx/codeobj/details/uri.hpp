// Reads the bytes that a code object's URI names. Part of Furrow; MIT licence.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "file.hpp"

namespace rocprofiler::sdk::codeobj::details {

// Empty unless the whole text is a number that fits.
inline std::optional<uint64_t> parse_digits(std::string_view text, int base) {
  uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value, base);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return value;
}

inline std::optional<uint64_t> parse_c_integer(std::string_view text) {
  const auto prefix = text.substr(0, 2);
  if (prefix == "0x" || prefix == "0X") return parse_digits(text.substr(2), 16);
  return parse_digits(text, text.substr(0, 1) == "0" ? 8 : 10);
}

// A % without two hex digits stands for itself.
inline std::string unescape(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool may_escape = text[0] == '%' && text.size() >= 3;
    const auto code = may_escape ? parse_digits(text.substr(1, 2), 16) : std::nullopt;
    plain += code ? static_cast<char>(*code) : text[0];
    text.remove_prefix(code ? 3 : 1);
  }
  return plain;
}

// file://PATH#offset=N&size=N, memory://PID#offset=ADDRESS&size=N, or a plain path.
class Uri {
 public:
  explicit Uri(const std::string& text) : text_(text), path_(text) {
    const size_t colon = text.find("://");
    if (colon != std::string::npos && colon < text.find('/')) {
      parse_scheme(text.substr(0, colon));
      const auto rest = std::string_view(text).substr(colon + 3);
      const size_t mark = rest.find_first_of("#?");
      path_ = unescape(rest.substr(0, mark));
      if (mark != std::string_view::npos) parse_parameters(rest.substr(mark + 1));
    }
    if (path_.empty()) reject("it names nothing");
    if (path_.find('\0') != std::string::npos) reject("its path has a null character");
    if (in_memory_ && !size_) reject("memory:// needs an offset and a size");
  }

  std::vector<char> read() const { return in_memory_ ? read_memory() : read_file(); }

 private:
  [[noreturn]] void reject(const std::string& why) const {
    throw std::invalid_argument("bad code object URI '" + text_ + "': " + why);
  }

  [[noreturn]] void fail(const std::string& why) const {
    throw std::runtime_error("cannot read '" + text_ + "': " + why);
  }

  void parse_scheme(std::string scheme) {
    for (char& letter : scheme) {
      if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    in_memory_ = scheme == "memory";
    if (!in_memory_ && scheme != "file") reject("it must begin with file:// or memory://");
  }

  void parse_parameters(std::string_view text) {
    while (!text.empty()) {
      const auto parameter = text.substr(0, text.find('&'));
      text.remove_prefix(std::min(parameter.size() + 1, text.size()));
      const auto key = parameter.substr(0, parameter.find('='));
      if (key != "offset" && key != "size") continue;
      const auto value =
          parse_c_integer(parameter.substr(std::min(key.size() + 1, parameter.size())));
      if (!value) reject("its " + std::string(key) + " is not an unsigned 64-bit number");
      if (key == "offset") {
        offset_ = *value;
      } else {
        size_ = value;
      }
    }
  }

  std::vector<char> read_file() const {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const File file(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path_.c_str());
    struct stat status = {};
    if (::fstat(file.descriptor(), &status) != 0) File::fail("cannot examine ", path_.c_str());
    if (!S_ISREG(status.st_mode)) fail("it is not a regular file");
    const auto length = static_cast<uint64_t>(status.st_size);
    if (offset_ > length || size_.value_or(0) > length - offset_) {
      fail("the file has only " + std::to_string(length) + " bytes");
    }
    return read_range(file, size_.value_or(length - offset_));
  }

  // Through the kernel, so that a stale address is an error and not a crash.
  std::vector<char> read_memory() const {
    if (path_ != std::to_string(::getpid())) {
      fail("it is in the memory of another process; pass a copy of its bytes instead");
    }
    const char* memory = "/proc/self/mem";
    return read_range(File(::open(memory, O_RDONLY | O_CLOEXEC), memory), *size_);
  }

  // In steps, so that a wrong size fails before much is allocated.
  std::vector<char> read_range(const File& file, uint64_t size) const {
    constexpr uint64_t step = 1 << 20;
    std::vector<char> bytes;
    for (uint64_t done = 0; done < size;) {
      bytes.resize(done + std::min(step, size - done));
      const ssize_t got = ::pread(file.descriptor(), &bytes[done], bytes.size() - done,
                                  static_cast<off_t>(offset_ + done));
      if (got < 0 && errno == EINTR) continue;
      if (got <= 0) fail("only " + std::to_string(done) + " of its bytes are readable");
      done += static_cast<uint64_t>(got);
    }
    return bytes;
  }

  std::string text_;
  std::string path_;  // or the process id
  bool in_memory_ = false;
  uint64_t offset_ = 0;
  std::optional<uint64_t> size_;
};

}  // namespace rocprofiler::sdk::codeobj::details
