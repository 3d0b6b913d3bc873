#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/file.h"
#include "output/staged.h"
#include "trace/read/trace.h"

namespace furrow::output {

// Where a command's result goes. A file appears whole, at `commit`, or not at all.
class Output {
 public:
  // "-" is standard output. Refuses to write over the trace that the result comes from.
  Output(const std::filesystem::path& path, const trace::Trace& source);
  // Writes to a copy of an open descriptor.
  explicit Output(int fd, std::string name = "the output");
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  // Append to this, and call `drain` now and then.
  std::string& buffer() { return buffer_; }
  void drain() {
    if (buffer_.size() >= kWriteBytes) write({});
  }
  // Writes the buffer and then these, now.
  void write(std::string_view bytes);

  void commit();

  [[nodiscard]] bool is_terminal() const;
  // 0 unless it is a terminal that knows its width.
  [[nodiscard]] size_t terminal_columns() const;

 private:
  static constexpr size_t kWriteBytes = 128 << 10;

  [[noreturn]] void fail() const;

  std::string name_;
  std::optional<Staged> staged_;
  File file_;
  std::string buffer_;
};

// A value of a command's --format, and the function that writes the result so.
template <typename Write>
struct Format {
  std::string_view name;
  Write* write;
};
template <typename Write>
Format(const char*, Write&) -> Format<Write>;

}  // namespace furrow::output
