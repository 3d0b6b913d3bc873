#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/permissions.h"
#include "output/export/formats.h"
#include "rocprofiler/rocprofv3/selected_trace.h"
#include "rocprofiler/rocprofv3/writers.h"

namespace furrow::rocprofv3 {
namespace {

namespace fs = std::filesystem;

void export_records(Records& records, bool is_otf2, const fs::path& destination,
                    const fs::path& scratch) {
  const fs::path folder = scratch / "selected";
  write_selected_trace(records, folder, is_otf2);
  trace::Trace selected(folder);
  cluster::RankGroup alone;
  (is_otf2 ? output::write_otf2 : output::streamed<output::write_perfetto>)(alone, selected,
                                                                            destination, {});
  fs::remove_all(folder);
}

bool holds_only_events(const fs::path& folder) {
  return fs::is_directory(folder) &&
         std::ranges::all_of(fs::directory_iterator(folder), [](const fs::path& file) {
           return file.extension() == ".evt" || file.extension() == ".def";
         });
}

// Upstream's archive is NAME.otf2, NAME.def and the folder NAME. NAME.otf2 marks it as whole, so
// an old one is removed first and the new one is moved in last.
void write_archive(Records& records, const fs::path& anchor, const fs::path& scratch) {
  const fs::path events = fs::path(anchor).replace_extension();
  if (fs::exists(events) && !holds_only_events(events)) {
    throw Error("{} is in the way of the OTF2 archive; choose another name with -o",
                events.string());
  }
  const fs::path exported = fmt::format("{}.{}.new", events.string(), getpid());
  mkdir(exported.c_str(), S_IRWXU);  // and the export keeps it private
  try {
    export_records(records, /*is_otf2=*/true, exported, scratch);
  } catch (const std::exception&) {
    rmdir(exported.c_str());
    throw;
  }
  const std::array<std::string, 3> extensions = {"", ".def", ".otf2"};
  for (const std::string& extension : extensions)
    copy_all_permissions(events.string() + extension, exported / ("traces" + extension));
  fs::remove(anchor);
  fs::remove_all(events);
  for (const std::string& extension : extensions)
    fs::rename(exported / ("traces" + extension), events.string() + extension);
  fs::remove_all(exported);
}

}  // namespace

void write_timelines(Records& records, const Files& files, const fs::path& scratch) {
  if (records.job.writes("pftrace")) {
    const fs::path path = files.path_of("results.pftrace");
    export_records(records, /*is_otf2=*/false, path, scratch);
    files.announce(path);
  }
  if (records.job.writes("otf2")) {
    const fs::path path = files.path_of("results.otf2");
    write_archive(records, path, scratch);
    files.announce(path);
  }
}

}  // namespace furrow::rocprofv3
