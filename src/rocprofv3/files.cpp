#include "rocprofv3/files.h"

#include <cstdlib>

#include "base/error.h"
#include "rocprofv3/messages.h"

namespace furrow::rocprofv3 {
namespace {

namespace fs = std::filesystem;

void make_folders(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw Error("cannot make the folder {}: {}; choose another with -d", folder.string(),
                error.message());
}

}  // namespace

Files::Files(const Job& job, const trace::Process& process, std::set<std::string>& taken)
    : keys(process.pid, process.command),
      start_(fs::absolute(fs::path(keys.expand(job.directory)) / (keys.expand(job.prefix) + "_"))),
      is_quiet_(job.choices.text("log-level") == "fatal") {
  if (taken.insert(start_).second) return;
  warn(
      fmt::format("several processes would write {}*, so process {} adds its id; put %pid% in -o "
                  "to choose the place",
                  start_, process.pid));
  start_ += fmt::format("{}_", process.pid);
}

fs::path Files::path_of(const std::string& ending) const {
  fs::path path = start_ + ending;
  make_folders(path.parent_path());
  return path;
}

void Files::announce(const fs::path& written) const {
  if (!is_quiet_) say("Opened result file: " + written.string());  // scripts look for these words
}

fs::path make_scratch_folder(const Job& job) {
  const char* chosen = std::getenv("ROCPROF_TMPDIR");
  const fs::path wanted = chosen != nullptr && *chosen != '\0'
                              ? fs::path(chosen)
                              : fs::path(job.directory) / fs::path(job.prefix).parent_path();
  fs::path folder = ".";
  for (const fs::path& part : wanted) {
    if (part.string().find_first_of("%$") != std::string::npos)
      break;  // it may depend on the process
    folder /= part;
  }
  make_folders(folder);
  std::string path = fs::canonical(folder) / ".rocprofv3-XXXXXX";
  if (mkdtemp(path.data()) == nullptr)
    throw Error("cannot write in {}: {}; choose another folder with -d",
                fs::canonical(folder).string(), reason());
  return path;
}

}  // namespace furrow::rocprofv3
