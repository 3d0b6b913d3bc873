// An input is lines: the options of a reading command, and of `record`. If it does not start as an
// option does, the first is tried as each kind of value, and as a pattern for the last.

#include <cmath>

#include "analysis/summary/summary.h"
#include "base/error.h"
#include "cli/reading.h"
#include "cli/selection.h"
#include "cli/values.h"
#include "fuzz/parsers.h"
#include "fuzz/sample_job.h"
#include "trace/c_reader/filter.h"

namespace furrow::fuzz {
namespace {

void unless_refused(const auto& parse) {
  try {
    parse();
  } catch (const CLI::ParseError&) {  // NOLINT(bugprone-empty-catch)
  } catch (const Error&) {            // NOLINT(bugprone-empty-catch)
  }
}

void parse_values(const std::string& text) {
  unless_refused([&] { cli::nanoseconds_in("", text); });
  unless_refused([&] { require(std::isfinite(cli::percent_in("", text))); });
  cli::bytes_in(text);
  if (const auto ranks = trace::RankSet::parse(text)) {
    require(trace::RankSet::parse(ranks->text())->text() == ranks->text());
    require(trace::RankSet::below(kMostRanks).without(*ranks).size() + ranks->size() == kMostRanks);
    require(ranks->contains(ranks->front()) && !ranks->phrase().empty());
  }
}

void parse_pattern(const std::string& text, const std::string& name) {
  const std::array<const char*, 2> list = {text.c_str(), nullptr};
  furrow_filter given{};
  given.size = sizeof given;
  given.names = list.data();
  unless_refused([&] {
    const bool is_kept = reader::checked_filter(given).keeps("", name);
    ring::Patterns recorders;
    require(!recorders.add(text) || recorders.match(name) == is_kept);
    require(!is_kept || pattern::matches('*' + text + '*', name));
  });
}

trace::Trace& sample_trace() {
  static trace::Trace trace = [] {
    const std::filesystem::path folder = fresh_folder("filtered");
    write_sample_job(folder, 2);
    return trace::Trace(folder);
  }();
  return trace;
}

template <typename Options>
void parse_options(const std::vector<std::string>& words, const auto& use) {
  CLI::App app;
  Options options;
  options.define(app);
  unless_refused([&] {
    app.parse(std::vector(words.rbegin(), words.rend()));
    use(options);
  });
}

}  // namespace

void parse_filters(std::string_view input) {
  const std::vector<std::string> lines = lines_in(input);
  if (lines.empty()) return;
  if (!lines[0].starts_with("--")) {
    parse_values(lines[0]);
    parse_pattern(lines[0], lines.back());
    return;
  }
  parse_options<cli::FilterOptions>(lines, [](const cli::FilterOptions& options) {
    options.apply_to(sample_trace());
    analysis::summarize(sample_trace(), {});
  });
  parse_options<cli::SelectionOptions>(lines, [&](const cli::SelectionOptions& options) {
    const ring::Selection selection = options.settle();
    require(selection.from_ns < selection.until_ns);
    static_cast<void>(selection.include.match(lines.back()));
  });
}

Seeds filter_seeds() {
  return {"2.5 ms",
          "1e3\u00b5s",
          "10min",
          "1.5GiB",
          "200 kB",
          "2.5%",
          "0,4-7,5,16777215",
          "PME*[!a-z\u00e9]?\\*\nPME mesh 12*",
          "--from\n5ms\n--to-time=0.025\n--rank\n0-1",
          "--thread\nm?\n--pid\n100,101\n--domain\nroctx,MPI",
          "--name\nMPI_*\n--exclude\n*[Ss]end",
          "--include\nstep*\n--exclude\n[0-9]",
          "--capture\nstep\n--occurrences\n2-5\n--delay\n500ms\n--duration\n1h"};
}

}  // namespace furrow::fuzz
