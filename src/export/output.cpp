#include "export/output.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"

namespace furrow::exporting {

namespace fs = std::filesystem;

Output::Output(int fd) : name_("the output"), file_(dup(fd)) {}

Output::Output(const fs::path& path, const trace::Trace& source) : name_(path.string()) {
  std::error_code ignored;
  for (const trace::Stream& stream : source.streams) {
    if (fs::equivalent(stream.path, path, ignored)) {
      throw Error("{} is part of the trace; choose another file with -o", name_);
    }
  }
  if (path == "-") {
    name_ = "standard output";
    file_ = File(dup(STDOUT_FILENO));
  } else if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) {
    file_ = File::open(path, O_WRONLY);  // a device or a pipe
  } else {
    path_ = fs::is_symlink(path, ignored) ? fs::weakly_canonical(path, ignored) : path;
    const fs::path temporary = fmt::format("{}.{}.partial", path_.string(), getpid());
    file_ = File::open(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (file_) temporary_ = temporary;
  }
  if (!file_) fail();
}

Output::~Output() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::fail() const { throw Error("cannot write {}: {}", name_, reason()); }

void Output::write() {
  if (!file_.write(buffer_)) fail();
  buffer_.clear();
}

void Output::commit() {
  write();
  if (temporary_.empty()) return;
  if (rename(temporary_.c_str(), path_.c_str()) != 0) fail();
  temporary_.clear();
}

bool Output::is_terminal() const { return isatty(file_.fd()) == 1; }

}  // namespace furrow::exporting
