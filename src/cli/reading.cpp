#include "cli/reading.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/values.h"
#include "model/domains.h"

namespace furrow::cli {
namespace {

// It may be why a filter finds nothing.
std::string damage_of(const trace::Trace& trace) {
  const auto notice =
      std::ranges::find(trace.notices, Severity::kDamage, &trace::NoticeEntry::severity);
  return notice == trace.notices.end() ? "" : "; " + notice->message;
}

}  // namespace

void FilterOptions::define(CLI::App& app, Times times) {
  const std::string group = "Reading a part of the trace";
  if (times == Times::kChosen) {
    app.add_option("--from", from_, "Leave out the time before this, counted from the start")
        ->type_name("TIME")
        ->group(group);
    app.add_option("--to-time", to_, "Leave out the time from this on, as in 500ms or 2s")
        ->type_name("TIME")
        ->group(group);
  }
  app.add_option("--rank", ranks_, "Only these ranks of a job, as in 0,4-7")
      ->type_name("LIST")
      ->group(group);
  add_patterns_option(app, "--thread", filter_.threads,
                      "Only threads with this id or name; may repeat")
      ->group(group);
  app.add_option("--pid", filter_.pids, "Only these processes, with commas between them")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->group(group);
  app.add_option("--domain", filter_.domains, "Only these domains, with commas between them")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(one_of(kDomains).description(""))
      ->group(group);
  add_patterns_option(app, "--name,--include", filter_.included,
                      "Only names that match, as in 'PME*'; may repeat")
      ->group(group);
  add_patterns_option(app, "--exclude", filter_.excluded, "Leave out names that match; may repeat")
      ->group(group);
}

std::string FilterOptions::as_typed() const {
  std::vector<std::string> words;
  const auto add = [&words](const char* flag, const auto& values) {
    for (const auto& value : values) words.insert(words.end(), {flag, fmt::format("{}", value)});
  };
  if (from_) add("--from", std::array{*from_});
  if (to_) add("--to-time", std::array{*to_});
  if (ranks_) add("--rank", std::array{*ranks_});
  add("--thread", filter_.threads);
  add("--pid", filter_.pids);
  add("--domain", filter_.domains);
  add("--name", filter_.included);
  add("--exclude", filter_.excluded);
  return to_utf8(shell_command(words));
}

void FilterOptions::apply_to(trace::Trace& trace) const {
  trace::Filter filter = filter_;
  filter.text = as_typed();
  if (ranks_) filter.ranks = ranks_in("--rank", *ranks_);
  const uint64_t from_ns = from_ ? nanoseconds_in("--from", *from_) : 0;
  if (from_ns != 0) filter.window.from_ns = trace.start_ns + from_ns;
  if (to_) {
    const uint64_t to_ns = nanoseconds_in("--to-time", *to_);
    if (to_ns <= from_ns) throw CLI::ValidationError("--to-time", "it must be later than --from");
    filter.window.to_ns = trace.start_ns + to_ns;
  }
  if (filter.window.from_ns > trace.end_ns) {
    throw Error("--from {} is past the end of the trace, which lasts {}{}", *from_,
                readable_duration(trace.end_ns - trace.start_ns), damage_of(trace));
  }
  const auto is_kept = [&](const trace::Thread& thread) { return filter.keeps(thread); };
  if (filter.threads.size() + filter.pids.size() + filter.ranks.size() != 0 &&
      std::ranges::none_of(trace.threads, is_kept)) {
    throw Error("no thread matches {}; `furrow summary --by thread` lists them{}", filter.text,
                damage_of(trace));
  }
  trace.set_filter(std::move(filter));
}

void ReadingOptions::define(CLI::App& app, Times times) {
  app.add_option("trace", path, "The folder that `furrow record` made")->required();
  FilterOptions::define(app, times);
}

}  // namespace furrow::cli
