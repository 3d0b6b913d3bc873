#include <unistd.h>

#include <bit>
#include <memory>

#include "analysis/summary.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/selection.h"
#include "collector/calibration.h"
#include "export/formats.h"
#include "launch/program.h"
#include "launch/recording.h"
#include "launch/signal_relay.h"
#include "model/domains.h"

namespace furrow::cli {
namespace {

namespace fs = std::filesystem;

struct RecordOptions {
  launch::Recording recording;
  std::vector<std::string> domains;
  SelectionOptions selection;
  std::string on_full = "wait";
  std::string clock = "auto";
  std::string libomp;
  double linger_seconds = recording.linger.count();
  bool quiet = false;
};

// NAME.furrow, or if that is taken NAME.2.furrow, and so on.
fs::path default_trace(const std::string& program, bool force) {
  const std::string name = fs::path(program).filename();
  fs::path trace = name + ".furrow";
  std::error_code ignored;
  for (int number = 2; !force && fs::exists(trace, ignored); ++number) {
    trace = fmt::format("{}.{}.furrow", name, number);
  }
  return trace;
}

std::vector<DomainSpec> selectable_domains() {
  std::vector<DomainSpec> domains;
  std::ranges::copy_if(kDomains, std::back_inserter(domains), &DomainSpec::selectable);
  return domains;
}

uint32_t domain_mask(const std::vector<std::string>& chosen) {
  uint32_t mask = 0;
  for (size_t index = 0; index < kDomains.size(); ++index) {
    const DomainSpec& domain = kDomains[index];
    if (chosen.empty() || !domain.selectable || std::ranges::count(chosen, domain.name) != 0) {
      mask |= bit_of(static_cast<Domain>(index));
    }
  }
  return mask;
}

void settle(RecordOptions& options) {
  launch::Recording& recording = options.recording;
  if (recording.command.empty()) {
    throw CLI::ValidationError("no command to run was given, as in `furrow record -- ./program`");
  }
  if (recording.trace.empty())
    recording.trace = default_trace(recording.command[0], recording.force);
  if (recording.trace == "-") throw CLI::ValidationError("a trace is a folder, so -o cannot be -");
  recording.linger = std::chrono::duration<double>(options.linger_seconds);

  ring::Settings& settings = recording.settings;
  settings.ring_bytes = std::bit_ceil(settings.ring_bytes);
  settings.domains = domain_mask(options.domains);
  settings.on_full = options.on_full == "drop" ? ring::OnFull::kDrop : ring::OnFull::kWait;
  settings.clock = options.clock == "system" ? ring::ClockKind::kSystem : collector::best_clock();
  settings.selection = options.selection.settle();
  if (!options.libomp.empty()) {
    const std::string path = fs::absolute(options.libomp);
    if (path.size() >= settings.libomp.size())
      throw Error("the path given to --libomp is too long");
    std::ranges::copy(path, settings.libomp.begin());
  }
}

void report(const fs::path& folder, bool quiet) {
  constexpr uint64_t kMostEventsToSummarize = 400'000'000;  // some seconds' work
  trace::Trace trace(folder);
  // These were given before the program started.
  const bool warned = std::erase_if(trace.notices, [](const trace::NoticeEntry& notice) {
                        return notice.key == spec_of(Notice::kUntraceable).key;
                      }) != 0;
  if (!quiet && trace.events + trace.total(Severity::kMisuse) != 0 &&
      trace.events <= kMostEventsToSummarize) {
    const analysis::Summary summary =
        analysis::summarize(trace, {.top = 8}, ProgressLine("summing up").callback());
    exporting::Output output(STDERR_FILENO);
    output.buffer() += "\nfurrow: ";
    exporting::write_summary_text(trace, summary, output);
    output.buffer() += '\n';
    output.commit();
  }
  report_on(trace, quiet || (warned && trace.events == 0));
  if (quiet || trace.events == 0) return;
  const std::string name = shell_word(folder.string());
  say(fmt::format("wrote {} ({}). Next:", name, readable_bytes(trace.bytes)));
  say(fmt::format("  furrow diagnose {}", name));
  say(fmt::format("  furrow report {} -o report.html", name));
  say(fmt::format("  furrow summary {} [--tree] [--by thread]", name));
  say(fmt::format("  furrow export {} --to perfetto -o timeline.pftrace", name));
}

int run_record(RecordOptions& options) {
  settle(options);
  trace::Outcome outcome;
  try {
    outcome = launch::record(options.recording, warn);
  } catch (const launch::CannotRun& error) {
    say(error.what());
    return error.exit_status();
  }
  try {
    report(options.recording.trace, options.quiet);
  } catch (const std::exception& error) {
    warn(error.what());  // and the command's own status stands
  }
  if (outcome.kind == trace::Outcome::Kind::kSignalled) launch::die_by(outcome.code);
  return outcome.code;
}

}  // namespace

Action define_record(CLI::App& app) {
  const auto options = std::make_shared<RecordOptions>();
  launch::Recording& recording = options->recording;
  app.add_option("-o,--output", recording.trace, "The trace's folder [default: PROGRAM.furrow]")
      ->type_name("TRACE");
  app.add_flag("--force", recording.force, "Replace a trace that is already there");
  app.add_option("--trace", options->domains, "Record only these domains, with commas between them")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(one_of(selectable_domains()));
  app.add_flag("--paused", recording.settings.paused,
               "Record nothing until roctxProfilerResume or __itt_resume");
  options->selection.define(app);
  app.add_option("--on-full", options->on_full, "What a thread does when its ring is full")
      ->transform(CLI::IsMember({"wait", "drop"}, CLI::ignore_case))
      ->capture_default_str();
  app.add_option("--ring-size", recording.settings.ring_bytes, "Shared memory for each thread")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check(CLI::Range(ring::kSmallestRingBytes, ring::kLargestRingBytes).description(""))
      ->type_name("SIZE")
      ->default_str(readable_bytes(ring::kDefaultRingBytes));
  app.add_flag("--keep-libgomp", recording.settings.keep_libgomp,
               "Leave GCC's OpenMP programs on libgomp, where OpenMP cannot be recorded");
  app.add_option("--libomp", options->libomp, "The libomp to run GCC's OpenMP programs on")
      ->check(CLI::ExistingFile);
  app.add_option("--linger", options->linger_seconds,
                 "How long to wait for processes that outlive the command")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->type_name("SECONDS")
      ->capture_default_str();
  app.add_option("--clock", options->clock, "`system` does not use the CPU's counter")
      ->transform(CLI::IsMember({"auto", "system"}, CLI::ignore_case))
      ->capture_default_str();
  app.add_flag("-q,--quiet", options->quiet, "Say nothing but warnings and errors");
  app.add_option("command", recording.command, "The program and its arguments, after --");
  app.positionals_at_end();
  return [options] { return run_record(*options); };
}

}  // namespace furrow::cli
