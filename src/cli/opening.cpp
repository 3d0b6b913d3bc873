#include "cli/opening.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <chrono>
#include <deque>

#include "base/error.h"
#include "base/text.h"
#include "cli/messages.h"
#include "import/job/job.h"
#include "trace/cluster/shared_trace.h"
#include "trace/read/readers.h"

namespace furrow::cli {
namespace {

namespace fs = std::filesystem;

// A job may have more ranks than the usual limit of 1,024.
void allow_more_open_files() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

std::unique_ptr<trace::Trace> open_trace(const fs::path& path) {
  constexpr std::chrono::seconds kLongImport(5);
  if (!import::is_foreign(path)) return std::make_unique<trace::Trace>(path);

  // They have no names, so that not even a kill leaves them behind.
  static std::deque<import::UnnamedFile> kept;
  const auto began = std::chrono::steady_clock::now();
  const fs::path scratch = fs::temp_directory_path();
  const import::Sources sources = import::find_sources({path}, scratch);
  allow_more_open_files();
  std::vector<fs::path> streams;
  while (streams.size() < sources.files.size())
    streams.push_back(kept.emplace_back(scratch).path());
  import::import_job(sources, streams, scratch, ProgressLine("importing").callback());
  if (std::chrono::steady_clock::now() - began > kLongImport)
    say(fmt::format("`furrow import {} -o TRACE` spares later commands this wait",
                    shell_word(path.native())));

  auto trace = std::make_unique<trace::Trace>(streams, trace::Readers());
  trace->path = path;
  for (const import::Source& source : sources.files) {
    trace->inputs.push_back(source.name);
    if (source.format->companions != nullptr)
      std::ranges::copy(source.format->companions(source.name), std::back_inserter(trace->inputs));
  }
  return trace;
}

std::unique_ptr<trace::Trace> open_shared_trace(cluster::RankGroup& group, const fs::path& path) {
  if (group.size() == 1) return open_trace(path);
  if (import::is_foreign(path)) {
    throw Error("{} is not a trace, and ranks can share only that; run `furrow import` on it first",
                path.string());
  }
  return cluster::open_trace(group, path);
}

}  // namespace furrow::cli
