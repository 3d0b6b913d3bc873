#include "import/job/job.h"

#include <fcntl.h>

#include <mutex>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "import/recording.h"

namespace furrow::import {
namespace {

namespace fs = std::filesystem;

void import_file(const Sources& all, size_t index, const fs::path& stream, const fs::path& scratch,
                 const trace::Progress& progress) {
  const Source& source = all.files[index];
  File file = File::open(stream, O_WRONLY | O_CREAT);
  if (!file) throw Error("cannot write the trace: {}", reason());
  Recording recording(std::move(file), scratch, progress);
  recording.file_name = source.name.filename();
  source.format->read(source.path, recording);
  if (recording.is_empty() && all.files.size() == 1)
    throw Error("it has no events that can be read");

  recording.note(Notice::kImported, source.format->name);
  if (source.is_cut) recording.cut_short();
  for (const fs::path& other : index == 0 ? all.unreadable : std::vector<fs::path>()) {
    recording.note(Notice::kImportSkipped, other.filename().native());
  }
  recording.finish();
}

}  // namespace

void import_job(const Sources& sources, const std::vector<fs::path>& streams,
                const fs::path& scratch, const trace::Progress& progress) {
  std::mutex mutex;
  double done = 0;
  work_in_order(sources.files.size(), [&](size_t index) -> InTurn {
    double own = 0;
    const auto report = [&](double fraction) {
      const std::lock_guard lock(mutex);
      done += std::max(fraction, own) - own;
      own = std::max(fraction, own);
      if (progress) progress(done / static_cast<double>(streams.size()));
    };
    try {
      import_file(sources, index, streams[index], scratch, report);
    } catch (const Error& error) {
      throw Error("cannot import {}: {}", sources.files[index].name.string(), error.what());
    }
    report(1);
    return [] {};
  });
}

}  // namespace furrow::import
