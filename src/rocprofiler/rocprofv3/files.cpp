#include "rocprofiler/rocprofv3/files.h"

#include <fcntl.h>

#include <cstdlib>
#include <fstream>
#include <regex>

#include "base/error.h"
#include "base/file.h"
#include "rocprofiler/rocprofv3/messages.h"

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

// Where each rank runs its own rocprofv3, none knows whether the others were given the same file
// names. So the first to use a name claims it in a hidden file. The claim stays, since other ranks
// may end at any time, and so each rank gets the same names in the next run.
bool claim_for_rank(const fs::path& start, uint32_t rank) {
  const fs::path claim = fs::path(start).replace_filename("." + start.filename().string() + "rank");
  make_folders(claim.parent_path());
  const std::string own = fmt::format("{}\n", rank);
  if (const File made(open(claim.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)); made)
    return made.write(own);
  std::string owner;
  return std::getline(std::ifstream(claim), owner) && owner + '\n' == own;
}

bool has_key_of_process(const Job& job) {
  static const std::regex kKeys("%(pid%|nid%|r|p(?!pid%|gid%|sid%|size%))");
  return std::regex_search(job.directory + "/" + job.prefix, kKeys);
}

}  // namespace

Files::Files(const Records& records, std::set<std::string>& taken)
    : keys(*records.process, records.variables),
      start_(fs::absolute(fs::path(keys.expand(records.job.directory)) /
                          (keys.expand(records.job.prefix) + "_"))),
      is_quiet_(records.job.choices.text("log-level") == "fatal") {
  const trace::Process& process = *records.process;
  if (const Rank own = rank_in_environment(); own.is_known() && own.of != 1 &&
                                              !has_key_of_process(records.job) &&
                                              !claim_for_rank(start_, own.number)) {
    warn(
        fmt::format("another rank writes {}*, so rank {} adds its number; put %rank% in -o to "
                    "choose the place",
                    start_, own.number));
    start_ += fmt::format("rank{}_", own.number);
  }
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
