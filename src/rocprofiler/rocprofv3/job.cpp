#include "rocprofiler/rocprofv3/job.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "record/collector/calibration.h"
#include "rocprofiler/rocprofv3/messages.h"
#include "rocprofiler/rocprofv3/path_keys.h"

namespace furrow::rocprofv3 {
namespace {

Period period_in(const std::string& text, double unit_ns, const std::string& origin) {
  constexpr double kLongestNs = 1e18;
  const std::vector<std::string> parts = words_in(text, ":");
  double delay = 0;
  double duration = 0;
  uint64_t repeat = 0;
  const bool is_read = parts.size() == 3 && read_number(parts[0], delay) &&
                       read_number(parts[1], duration) && read_number(parts[2], repeat);
  if (is_read && delay >= 0 && duration * unit_ns >= 1 &&
      (delay + duration) * unit_ns < kLongestNs) {
    return {static_cast<uint64_t>(delay * unit_ns), static_cast<uint64_t>(duration * unit_ns),
            repeat};
  }
  throw Error("{}: '{}' is not DELAY:DURATION:REPEAT with a duration above 0, as in 10:0.5:1",
              origin, text);
}

uint64_t end_of(const Period& period, uint64_t start_ns) {
  const uint64_t cycle = period.delay_ns + period.duration_ns;
  const bool is_endless =
      period.repeat == 0 || period.repeat > (ring::Selection::kNoEnd - start_ns) / cycle;
  return is_endless ? ring::Selection::kNoEnd : start_ns + period.repeat * cycle;
}

std::regex group_in(const std::string& text, const std::string& origin) {
  try {
    return std::regex(text);
  } catch (const std::regex_error&) {
    throw Error("{}: '{}' is not a regular expression, as '.*_API' is", origin, text);
  }
}

void warn_of_gaps(const Choices& choices) {
  if (choices.is_on("rocdecode-trace")) warn("Furrow does not record rocDecode's calls");
  if (choices.is_on("kokkos-trace"))
    warn(
        "Furrow has no Kokkos tool; set KOKKOS_TOOLS_LIBS to Kokkos's ROCTx connector to see its "
        "regions");
  if (choices.text("perfetto-backend") == "system")
    warn("Furrow does not feed Perfetto's daemon, and writes a file instead");
}

}  // namespace

Job::Job(Choices given, size_t pass) : choices(std::move(given)) {
  choices.fill_from_environment();
  for (const Service& service : kServices) {
    const auto is_on = [this](const std::string& flag) { return choices.is_on(flag); };
    if (is_on("sys-trace") || std::ranges::any_of(words_in(service.flags, " "), is_on))
      kinds.insert(service.kind);
  }
  for (const std::string& format : choices.list("output-format")) formats.insert(format);
  if (formats.empty()) formats.insert("csv");

  directory = choices.text("output-directory", "%cwd%");
  if (pass != 0) directory += fmt::format("/pass_{}", pass);
  prefix = choices.text("output-file", "%hostname%/%pid%");
  summary_file = choices.text("summary-output-file", "stderr");
  if (const std::string name = lowered(summary_file); name == "stdout" || name == "stderr")
    summary_file = name;

  for (const std::string& text : choices.list("summary-groups"))
    summary_groups.push_back(group_in(text, choices.origin("summary-groups")));
  const double unit_ns = nanoseconds_per(choices.text("collection-period-unit", "sec"));
  for (const std::string& text : choices.list("collection-period"))
    periods.push_back(period_in(text, unit_ns, choices.origin("collection-period")));

  renames_kernels = choices.is_on("kernel-rename") || choices.is_on("kokkos-trace");
  mangles_kernels = choices.is_on("mangled-kernels");
  truncates_kernels = choices.is_on("truncate-kernels");

  constexpr std::string_view kAdvice = "add an option such as --marker-trace or --runtime-trace";
  if (kinds.empty() && has_statistics())
    throw Error("there is nothing to sum up, because nothing is traced; {}", kAdvice);
  if (kinds.empty()) warn(fmt::format("nothing is traced; {}", kAdvice));
  warn_of_gaps(choices);
}

bool Job::has_summary() const {
  return choices.is_on("summary") || choices.is_on("summary-per-domain") || !summary_groups.empty();
}

bool Job::collects_at(uint64_t ns) const {
  uint64_t from_ns = start_ns;
  for (const Period& period : periods) {
    const uint64_t end_ns = end_of(period, from_ns);
    if (ns < end_ns)
      return ns >= from_ns &&
             (ns - from_ns) % (period.delay_ns + period.duration_ns) >= period.delay_ns;
    from_ns = end_ns;
  }
  return periods.empty();
}

ring::Settings Job::begin() {
  ring::Settings settings{.domains = bit_of(Domain::kFurrow), .clock = collector::best_clock()};
  for (const Service& service : kServices) {
    if (kinds.contains(service.kind)) settings.domains |= bit_of(spec_of(service.table).domain);
  }
  // HIP's calls say which marks came before a launch.
  if (renames_kernels) settings.domains |= bit_of(Domain::kRoctx) | bit_of(Domain::kHip);

  size_t used = 0;
  for (const std::string& name : variables_in(directory + "/" + prefix + "/" + summary_file)) {
    if (used + name.size() + 1 >= settings.variables.size())
      throw Error("-o and -d name too many variables; leave out {}", name);
    used += name.copy(&settings.variables[used], name.size()) + 1;
  }

  start_ns = ring::monotonic_ns();
  if (periods.empty()) return settings;
  // The recorder's window only saves work, so it allows for a clock that lags by a tick. It opens
  // at once if kernels take their names from ranges, which may begin before a period.
  constexpr uint64_t kTickNs = 20'000'000;
  if (!renames_kernels && periods[0].delay_ns > kTickNs)
    settings.selection.from_ns = start_ns + periods[0].delay_ns - kTickNs;
  settings.selection.until_ns = start_ns;
  for (const Period& period : periods)
    settings.selection.until_ns = end_of(period, settings.selection.until_ns);
  return settings;
}

double nanoseconds_per(std::string_view unit) {
  static const std::map<std::string_view, double> kUnits = {
      {"hour", 3600e9}, {"min", 60e9}, {"sec", 1e9}, {"msec", 1e6}, {"usec", 1e3}, {"nsec", 1}};
  return kUnits.at(unit);
}

}  // namespace furrow::rocprofv3
