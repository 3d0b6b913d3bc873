#include "output/output.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"

namespace furrow::output {

Output::Output(int fd, std::string name) : name_(std::move(name)), file_(dup(fd)) {}

Output::Output(const std::filesystem::path& path, const trace::Trace& source)
    : name_(path.string()) {
  std::error_code ignored;
  if (path == "-") {
    name_ = "standard output";
    file_ = File(dup(STDOUT_FILENO));
  } else if (std::filesystem::is_other(path, ignored)) {
    file_ = File::open(path, O_WRONLY);  // a device or a pipe
  } else {
    file_ = File::open(staged_.emplace(path, source).path(), O_WRONLY);
  }
  if (!file_) fail();
}

void Output::fail() const { throw Error("cannot write {}: {}", name_, reason()); }

void Output::write(std::string_view bytes) {
  if (!file_.write(buffer_) || !file_.write(bytes)) fail();
  buffer_.clear();
}

void Output::commit() {
  write({});
  if (staged_) staged_->commit();
}

bool Output::is_terminal() const { return isatty(file_.fd()) == 1; }

size_t Output::terminal_columns() const {
  winsize size{};
  return ioctl(file_.fd(), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace furrow::output
