#include "trace/folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "base/error.h"
#include "trace/format.h"

namespace furrow::trace {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> find_streams(const fs::path& folder) {
  std::vector<fs::path> streams;
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw Error("cannot read {}: {}", folder.string(), error.message());
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().extension() == kStreamExtension && entry.is_regular_file(error)) {
      streams.push_back(entry.path());
    }
  }
  std::ranges::sort(streams);
  return streams;
}

// A stream that was cut short counts too.
bool starts_as_stream(const File& file) {
  const auto expected = StreamHeader{}.magic;
  auto found = expected;
  static_cast<void>(file.read_at(0, found));
  return found == expected;
}

void clear_earlier_trace(const fs::path& folder, bool force) {
  const std::vector<fs::path> streams = find_streams(folder);
  bool is_trace = !streams.empty();
  for (const fs::path& stream : streams) {
    const File file = File::open(stream, O_RDONLY);
    is_trace = is_trace && starts_as_stream(file);
    if (file.is_locked_elsewhere()) {
      throw Error("another run is still recording into {}; choose another folder with -o",
                  folder.string());
    }
  }
  if (!is_trace) {
    throw Error("{} is not empty and is not a trace; choose another folder with -o",
                folder.string());
  }
  if (!force) {
    throw Error("{} already holds a trace; choose another folder with -o, or add --force",
                folder.string());
  }
  for (const fs::path& stream : streams) {
    if (std::error_code error; !fs::remove(stream, error) && error) {
      throw Error("cannot replace {}: {}", stream.string(), error.message());
    }
  }
}

}  // namespace

std::vector<fs::path> list_streams(const fs::path& folder) {
  if (std::error_code error; fs::is_regular_file(folder, error)) {
    throw Error(
        "{} is not a trace: it is a file, and a trace is the folder that `furrow record` made",
        folder.string());
  }
  std::vector<fs::path> streams = find_streams(folder);
  if (streams.empty()) {
    throw Error("{} is not a trace: it has no {} file; give the folder that `furrow record` made",
                folder.string(), kStreamExtension);
  }
  return streams;
}

File create_trace(const fs::path& folder, bool force) {
  std::error_code error;
  if (fs::exists(folder, error) && !fs::is_directory(folder, error)) {
    throw Error("{} is a file, and a trace is a folder; choose another name with -o",
                folder.string());
  }
  fs::create_directories(folder, error);
  if (error) {
    throw Error("cannot create {}: {}; choose another folder with -o", folder.string(),
                error.message());
  }
  if (!fs::is_empty(folder, error)) clear_earlier_trace(folder, force);

  // A fixed name, so that only one of two racing runs gets it.
  File stream =
      File::open(folder / ("0" + std::string(kStreamExtension)), O_WRONLY | O_CREAT | O_EXCL);
  if (!stream) {
    throw Error("cannot write in {}: {}; choose another folder with -o", folder.string(), reason());
  }
  flock(stream.fd(), LOCK_EX | LOCK_NB);  // a courtesy, which some cluster file systems refuse
  return stream;
}

void remove_trace(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& stream : find_streams(folder)) fs::remove(stream, ignored);
  fs::remove(folder, ignored);
}

}  // namespace furrow::trace
