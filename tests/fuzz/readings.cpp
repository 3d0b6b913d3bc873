#include "fuzz/readings.h"

#include <fcntl.h>

#include "base/error.h"
#include "fuzz/parsers.h"
#include "import/job/job.h"
#include "output/export/formats.h"
#include "output/query/answer.h"
#include "output/render/diff_formats.h"
#include "output/render/formats.h"
#include "output/render/status.h"
#include "output/render/summary_report.h"
#include "output/report/site.h"

namespace furrow::fuzz {
namespace {

using output::Output;
using trace::Trace;

template <analysis::Grouping kBy, bool kIsTree>
void summarize(Trace& trace, Output& output) {
  if (kBy == analysis::Grouping::kRank && trace.ranks == 0) return;
  const analysis::Summary summary = analysis::summarize(trace, {kBy, kIsTree});
  analysis::FunctionOptions options{kBy, {}, {true, kIsTree}};
  if (kBy == analysis::Grouping::kThread) options.inside = {"*"};
  const analysis::FunctionSummary functions = analysis::summarize_functions(trace, options);
  for (const auto& format : output::kSummaryFormats) {
    for (const bool of_functions : {false, true})
      format.write({trace, summary, functions, {of_functions}}, output);
  }
}

void diagnose(Trace& trace, Output& output) {
  const analysis::Diagnosis diagnosis = analysis::diagnose(trace, {});
  for (const auto& format : output::kDiagnosisFormats) format.write(trace, diagnosis, 5, output);
}

void compare_with_first_half(Trace& trace, Output& output) {
  namespace diff = analysis::diff;
  diff::Profile whole = diff::profile_of(trace);
  trace::Filter half = trace.filter;
  half.window.to_ns = trace.period().from_ns + trace.period().length() / 2;
  trace.set_filter(half);
  const diff::Comparison comparison = diff::compare(diff::profile_of(trace), std::move(whole));
  for (const auto& format : output::kDiffFormats)
    format.write({comparison, {}, diff::apply_gate(comparison), {}}, output);
}

void show_status(Trace& trace, Output& output) {
  const output::Status status{{}, analysis::thread_statuses(trace)};
  for (const auto& format : output::kStatusFormats) format.write(trace, status, output);
}

void ask(Trace& trace, Output& output) {
  query::Query query(trace,
                     "SELECT name, args, self_ns FROM ranges WHERE start_ns > 1000 UNION ALL "
                     "SELECT name, args, value FROM counters UNION ALL "
                     "SELECT name, args, rank FROM marks WHERE name = 'send' UNION ALL "
                     "SELECT name, process, queue FROM threads");
  query::write_json(query, output);
}

void view(Trace& trace, Output& /*output*/) {
  const report::Site site(trace, {}, {.boxes = 16});
  site("boxes", "from=0&to=30000000&pixels=1000&threads=0");
}

template <size_t kFormat>
void export_to(Trace& trace, Output& /*output*/) {
  cluster::RankGroup alone;
  constexpr auto kWrite = output::kTraceFormats[kFormat].write;
  try {
    kWrite(alone, trace, fresh_folder("exported") / "out", {});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a format may refuse what it cannot hold
  }
}

}  // namespace

void read_as(uint8_t reading, Trace& trace) {
  using enum analysis::Grouping;
  // Parquet is left out: another program encodes it.
  constexpr std::array<void (*)(Trace&, Output&), kReadings> kAll = {summarize<kNone, true>,
                                                                     summarize<kThread, false>,
                                                                     summarize<kRank, false>,
                                                                     summarize<kRange, false>,
                                                                     diagnose,
                                                                     compare_with_first_half,
                                                                     show_status,
                                                                     ask,
                                                                     view,
                                                                     export_to<0>,
                                                                     export_to<1>,
                                                                     export_to<2>,
                                                                     export_to<3>,
                                                                     export_to<4>,
                                                                     export_to<5>,
                                                                     export_to<6>};
  static const File nowhere = File::open("/dev/null", O_WRONLY);
  Output output(nowhere.fd());
  kAll[reading % kReadings](trace, output);
}

bool import_and_read(const import::Format& format, const std::filesystem::path& file,
                     uint8_t reading) {
  const std::filesystem::path folder = fresh_folder("imported");
  import::Sources sources;
  sources.files.push_back({file.filename(), file, &format});
  try {
    import::import_job(sources, {folder / "0.stream"}, folder, {});
  } catch (const Error&) {
    return false;
  }
  trace::Trace trace(folder);
  read_as(reading, trace);
  require(!trace.has(Notice::kStreamDamaged));
  return true;
}

}  // namespace furrow::fuzz
