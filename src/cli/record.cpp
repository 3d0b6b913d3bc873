#include <unistd.h>

#include <bit>
#include <memory>
#include <thread>

#include "analysis/summary/summary.h"
#include "base/error.h"
#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/selection.h"
#include "cli/values.h"
#include "common/model/domains.h"
#include "common/model/invitation.h"
#include "output/render/summary_report.h"
#include "record/collector/calibration.h"
#include "record/launch/job.h"
#include "record/launch/program.h"
#include "record/launch/recording.h"
#include "record/launch/signal_relay.h"
#include "record/sampler/sampler.h"
#include "trace/read/emptiness.h"

namespace furrow::cli {
namespace {

namespace fs = std::filesystem;

struct RecordOptions {
  launch::Recording recording;
  std::vector<std::string> domains;
  SelectionOptions selection;
  std::string on_full = "wait";
  std::string clock = "auto";
  std::string clock_sync = "on";
  std::optional<std::string> ranks;
  std::optional<std::string> keep_last;
  std::optional<std::string> max_size;
  std::string terms;  // of an invitation
  double linger_seconds = recording.linger.count();
  uint32_t sample_rate = sampler::kDefaultRate;
  bool has_no_sampling = false;
  pid_t pid = 0;
  bool quiet = false;
};

// NAME.furrow, or if that is taken NAME.2.furrow, and so on.
fs::path default_trace(const launch::Recording& recording, int number) {
  const std::string name = fs::path(recording.command[0]).filename();
  return number == 1 ? name + ".furrow" : fmt::format("{}.{}.furrow", name, number);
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

uint64_t trace_bytes_in(const char* flag, const std::string& given) {
  constexpr uint64_t kLeastBytes = 1'000'000;
  const std::optional<uint64_t> bytes = bytes_in(given);
  if (!bytes)
    throw CLI::ValidationError(flag, fmt::format("'{}' is not a size, as in 500MB or 2GiB", given));
  if (*bytes < kLeastBytes) throw CLI::ValidationError(flag, "it must be 1MB or more");
  return *bytes;
}

collector::Limits limits_in(const RecordOptions& options) {
  collector::Limits limits;
  if (options.max_size) limits.most_bytes = trace_bytes_in("--max-size", *options.max_size);
  if (!options.keep_last) return limits;
  const std::string& given = *options.keep_last;
  // "10m" and "10M" could be either.
  if (given.ends_with('B') || given.ends_with('b')) {
    limits.last_bytes = trace_bytes_in("--keep-last", given);
  } else if (given.ends_with('s') || given.ends_with("min") || given.ends_with('h')) {
    limits.last_ns = nanoseconds_in("--keep-last", given);
    if (limits.last_ns < 1'000'000'000)
      throw CLI::ValidationError("--keep-last", "it must be 1s or more");
  } else {
    throw CLI::ValidationError(
        "--keep-last",
        fmt::format("'{}' is not a time or a size with its unit, as in 10min or 500MB", given));
  }
  return limits;
}

void settle(RecordOptions& options) {
  launch::Recording& recording = options.recording;
  if (recording.command.empty() && options.pid == 0) {
    throw CLI::ValidationError("no command to run was given, as in `furrow record -- ./program`");
  }
  if (recording.trace == "-") throw CLI::ValidationError("a trace is a folder, so -o cannot be -");
  recording.linger = std::chrono::duration<double>(options.linger_seconds);
  recording.limits = limits_in(options);
  recording.measures_clocks = options.clock_sync == "on";
  if (options.ranks) recording.place.chosen = ranks_in("--ranks", *options.ranks);

  if (!options.has_no_sampling) recording.sample_rate = options.sample_rate;

  ring::Settings& settings = recording.settings;
  settings.ring_bytes = std::bit_ceil(settings.ring_bytes);
  settings.domains = domain_mask(options.domains);
  settings.on_full = options.on_full == "drop" ? ring::OnFull::kDrop : ring::OnFull::kWait;
  settings.clock = options.clock == "system" ? ring::ClockKind::kSystem : collector::best_clock();
  settings.selection = options.selection.settle();
}

void suggest_next(const std::string& trace) {
  say(fmt::format("  furrow diagnose {}", trace));
  say(fmt::format("  furrow report {} -o report.html", trace));
  say(fmt::format("  furrow summary {} [--functions] [--tree] [--by thread]", trace));
  say(fmt::format("  furrow export {} --to perfetto -o timeline.pftrace", trace));
}

void report(const RecordOptions& options) {
  const fs::path& folder = options.recording.trace;
  const bool quiet = options.quiet;
  constexpr uint64_t kMostEventsToSummarize = 400'000'000;  // some seconds' work
  trace::Trace trace(folder);
  // These were given before the program started.
  const auto was_given = [](const auto& notice) { return notice.is(Notice::kUntraceable); };
  const bool warned = std::erase_if(trace.notices, was_given) != 0;
  const bool is_empty = trace.events == 0 && !trace::has_profile(trace);
  if (!quiet && (!is_empty || trace.total(Severity::kMisuse) != 0) &&
      trace.events <= kMostEventsToSummarize) {
    const analysis::Summary summary =
        analysis::summarize(trace, {.top = 8}, ProgressLine("summing up").callback());
    output::Output output(STDERR_FILENO);
    output.buffer() += "\nfurrow: ";
    output::write_summary_text({trace, summary, analysis::summarize_functions(trace)}, output);
    output.buffer() += '\n';
    output.commit();
  }
  report_on(trace, quiet || (warned && trace.events == 0));
  if (options.ranks && trace.streams.size() == 1) {
    warn("--ranks chose nothing: no launcher started any of those ranks, in a job of several");
  }
  if (quiet || is_empty) return;
  const std::string name = shell_word(folder.string());
  say(fmt::format("wrote {} ({}). Next:", name, readable_bytes(trace.bytes)));
  suggest_next(name);
}

// The user's options, as the supervisors of ranks need them in another folder and on another node.
std::vector<std::string> options_for_ranks(const CLI::App& app,
                                           const launch::Recording& recording) {
  std::vector<std::string> words = {"--output", fs::absolute(recording.trace)};
  for (const CLI::Option* option : app.get_options()) {
    const std::string flag = option->get_name();
    if (!flag.starts_with("--") || flag == "--output") continue;
    for (const std::string& value : option->results()) {
      if (option->get_expected_max() == 0) {
        words.push_back(fmt::format("{}={}", flag, value));
      } else {
        words.insert(words.end(), {flag, value});
      }
    }
  }
  return words;
}

void name_trace(launch::Recording& recording) {
  for (int number = 1; recording.trace.empty(); ++number) {
    const fs::path trace = default_trace(recording, number);
    if (std::error_code ignored; recording.force || !fs::exists(trace, ignored))
      recording.trace = trace;
  }
}

// `furrow record --pid PID`
int record_running(RecordOptions& options) {
  launch::Recording& recording = options.recording;
  if (const auto obstacle = sampler::obstacle_to_sampling(options.pid))
    throw Error("cannot sample process {}: {}", options.pid, *obstacle);
  recording.command = sampler::command_of(options.pid);
  if (recording.command.empty()) throw Error("process {} has ended", options.pid);
  name_trace(recording);
  if (!options.quiet) {
    const bool is_timed = recording.settings.selection.until_ns != ring::Selection::kNoEnd;
    say(fmt::format("sampling process {} until {}; it runs on afterwards", options.pid,
                    is_timed ? "the duration is over" : "Ctrl-C"));
  }
  launch::record_running(options.pid, recording, warn);
  report(options);
  return 0;
}

// `furrow record -- COMMAND`, where the command may be a launcher.
int record_command(RecordOptions& options, const CLI::App& app) {
  launch::Recording& recording = options.recording;
  name_trace(recording);
  if (options.ranks) recording.sample_rate.reset();  // or it would sample those that are left out
  recording.place.job = random_number();
  recording.invitation =
      launch::Invitation{recording.place.job, options_for_ranks(app, recording)}.for_environment();
  const trace::Outcome outcome = launch::record(recording, warn);
  try {
    report(options);
  } catch (const std::exception& error) {
    warn(error.what());  // and the command's own status stands
  }
  return launch::end_as(outcome);
}

// All ranks try the default names in the same order, and so agree on one.
trace::NewStream open_rank_stream(launch::Recording& recording) {
  const trace::Membership& place = recording.place;
  const uint64_t launch =
      trace::checksum(fmt::format("{} {}", launch::launch_identity(), place.chosen.text()));
  const auto rank = place.is_chosen() ? std::optional(place.rank.number) : std::nullopt;
  const bool is_named = !recording.trace.empty();
  for (int number = 1;; ++number) {
    if (!is_named) recording.trace = default_trace(recording, number);
    try {
      return trace::create_rank_stream(recording.trace, launch, rank, recording.force);
    } catch (const trace::FolderTaken&) {
      if (is_named || recording.force) throw;
    }
  }
}

trace::Outcome record_into(trace::NewStream stream, launch::Recording& recording) {
  recording.place.job = stream.job;
  return launch::record(recording, warn, std::move(stream));
}

// `LAUNCHER furrow record -- COMMAND`. The others may still be writing, so nobody reads the trace.
int record_rank(RecordOptions& options) {
  launch::Recording& recording = options.recording;
  const trace::Membership& place = recording.place;
  const trace::RankSet all = trace::RankSet::below(place.rank.of);
  trace::NewStream stream;
  try {
    if (!all.empty() && !place.chosen.empty() && !all.contains(place.chosen.front())) {
      throw CLI::ValidationError("--ranks", "the job has only " + all.phrase());
    }
    launch::find_program(recording.command[0]);  // before any folder is made
    stream = open_rank_stream(recording);
  } catch (const std::exception&) {
    // Every rank has the same error, and most launchers end the job once the first has reported it.
    if (place.rank.number != 0) std::this_thread::sleep_for(std::chrono::seconds(1));
    throw;
  }
  if (!place.is_chosen()) launch::run_unrecorded(recording);
  const trace::Outcome outcome = record_into(std::move(stream), recording);
  if (place.is_first() && !options.quiet) {
    const trace::RankSet recorded =
        place.chosen.empty() ? all : all.without(all.without(place.chosen));
    const std::string name = shell_word(recording.trace.string());
    say(fmt::format("{} has {}. Once the job has ended:", name,
                    all.empty() ? "all ranks" : recorded.phrase()));
    suggest_next(name);
  }
  return launch::end_as(outcome);
}

void define_options(CLI::App& app, RecordOptions& options);

// A rank under `furrow record -- LAUNCHER`. Nobody asked it to be here, so it runs whatever fails.
int record_invited_rank(const RecordOptions& given) {
  const std::vector<std::string>& words = given.recording.command;
  const Rank rank = rank_in_environment();
  if (words.size() < 2 || !rank.is_known()) {
    throw CLI::ValidationError(kJoinFlag, "it is for Furrow's own use");
  }
  RecordOptions options;
  launch::Recording& recording = options.recording;
  recording.program = words[0];
  recording.command.assign(words.begin() + 1, words.end());
  recording.place.rank = rank;
  try {
    launch::Invitation invitation = launch::Invitation::from_terms(given.terms);
    CLI::App app;
    define_options(app, options);
    std::ranges::reverse(invitation.options);
    app.parse(invitation.options);
    settle(options);
    if (recording.place.is_chosen()) {
      return launch::end_as(record_into(
          trace::add_rank_stream(recording.trace, invitation.job, rank.number), recording));
    }
  } catch (const std::exception& error) {
    warn(fmt::format("rank {} is not recorded: {}", rank.number, error.what()));
  }
  launch::run_unrecorded(recording);
}

int run_record(RecordOptions& options, const CLI::App& app) {
  launch::fill_standard_descriptors();
  try {
    if (!options.terms.empty()) return record_invited_rank(options);
    settle(options);
    if (options.pid != 0) return record_running(options);
    launch::disown_interactive_step();
    const Rank rank = rank_in_environment();
    if (!rank.is_known() || rank.of == 1) return record_command(options, app);
    options.recording.place.rank = rank;
    return record_rank(options);
  } catch (const launch::CannotRun& error) {
    say(error.what());
    return error.exit_status();
  }
}

void define_options(CLI::App& app, RecordOptions& options) {
  launch::Recording& recording = options.recording;
  app.add_option("-o,--output", recording.trace, "The trace's folder [default: PROGRAM.furrow]")
      ->type_name("TRACE");
  app.add_flag("--force", recording.force, "Replace a trace that is already there");
  app.add_option("--trace", options.domains, "Record only these domains, with commas between them")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(one_of(selectable_domains()));
  CLI::Option* rate = app.add_option("--sample-rate", options.sample_rate,
                                     "Stacks to take in each second of a thread's CPU time")
                          ->check(CLI::Range(1U, sampler::kHighestRate).description(""))
                          ->type_name("HZ")
                          ->capture_default_str();
  CLI::Option* pid = app.add_option("--pid", options.pid,
                                    "Sample a process that is running already, and its children")
                         ->check(CLI::Range(1, 1 << 22).description(""))
                         ->type_name("PID");
  CLI::Option* stops =
      app.add_flag("--no-ptrace{false}", recording.allows_ptrace,
                   "Where perf events are forbidden, do not stop threads for their stacks");
  app.add_flag("--no-sampling", options.has_no_sampling, "Take no stacks")
      ->excludes(rate, pid, stops);
  app.add_flag("--shapes", recording.settings.records_shapes,
               "Also record the shapes of the inputs of PyTorch's operators");
  app.add_flag("--paused", recording.settings.paused,
               "Record nothing until `furrow resume`, roctxProfilerResume or __itt_resume");
  options.selection.define(app);
  app.add_option("--keep-last", options.keep_last,
                 "Delete older events, keeping this much, as in 10min or 500MB")
      ->type_name("SIZE|TIME");
  app.add_option("--max-size", options.max_size,
                 "Stop recording before the trace is this large, as in 2GB")
      ->type_name("SIZE");
  app.add_option("--on-full", options.on_full, "What a thread does when its ring is full")
      ->transform(CLI::IsMember({"wait", "drop"}, CLI::ignore_case))
      ->capture_default_str();
  app.add_option("--ring-size", recording.settings.ring_bytes, "Shared memory for each thread")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->check([](const std::string& bytes) {
        const uint64_t given = bytes_in(bytes).value_or(0);
        if (ring::kSmallestRingBytes <= given && given <= ring::kLargestRingBytes)
          return std::string();
        return fmt::format("it must be from {} to {}", readable_bytes(ring::kSmallestRingBytes),
                           readable_bytes(ring::kLargestRingBytes));
      })
      ->type_name("SIZE")
      ->default_str(readable_bytes(ring::kDefaultRingBytes));
  app.add_option("--linger", options.linger_seconds,
                 "How long to wait for processes that outlive the command")
      ->transform([](const std::string& given) {
        if (CLI::Range(0.0, 1e9)(given).empty()) return given;  // seconds
        return std::to_string(static_cast<double>(nanoseconds_in("--linger", given)) / 1e9);
      })
      ->type_name("TIME")
      ->capture_default_str();
  app.add_option("--clock", options.clock, "`system` does not use the CPU's counter")
      ->transform(CLI::IsMember({"auto", "system"}, CLI::ignore_case))
      ->capture_default_str();
  app.add_option("--ranks", options.ranks, "Record only these ranks of a job, as in 0,4-7")
      ->type_name("LIST");
  app.add_option("--clock-sync", options.clock_sync,
                 "Whether a job's ranks measure their nodes' clocks over UDP")
      ->transform(CLI::IsMember({"on", "off"}, CLI::ignore_case))
      ->capture_default_str();
  app.add_option(kJoinFlag, options.terms)->group("");
  app.add_flag("-q,--quiet", options.quiet, "Say nothing but warnings and errors");
  app.add_option("command", recording.command, "The program and its arguments, after --")
      ->excludes(pid);
  for (const char* of_events : {"--trace", "--include", "--exclude", "--capture", "--ranks"})
    pid->excludes(of_events);
  app.positionals_at_end();
}

}  // namespace

Action define_record(CLI::App& app) {
  const auto options = std::make_shared<RecordOptions>();
  define_options(app, *options);
  return [options, &app] { return run_record(*options, app); };
}

}  // namespace furrow::cli
