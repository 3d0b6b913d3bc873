#include "cli/reading.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/messages.h"
#include "cli/values.h"
#include "common/model/domains.h"
#include "trace/read/emptiness.h"

namespace furrow::cli {
namespace {

// It may be why a filter finds nothing.
std::string damage_of(const trace::Trace& trace) {
  const auto notice =
      std::ranges::find(trace.notices, Severity::kDamage, &trace::NoticeEntry::severity);
  return notice == trace.notices.end() ? "" : "; " + notice->message;
}

bool keeps_any_thread(const trace::Trace& trace, const trace::Filter& filter) {
  const auto is_kept = [&](const trace::Thread& thread) { return filter.keeps(thread); };
  return !filter.chooses_threads() || std::ranges::any_of(trace.threads, is_kept) ||
         std::ranges::any_of(trace.sampled_threads, is_kept);
}

std::string where_to_look(const trace::Trace& trace, const trace::Filter& option) {
  if (option.ranks.empty()) return "`furrow summary --by thread` lists them";
  trace::RankSet ranks;
  for (const auto* threads : {&trace.threads, &trace.sampled_threads}) {
    for (const trace::Thread& thread : *threads) {
      if (thread.process->rank.is_known()) ranks.add(thread.process->rank.number);
    }
  }
  return ranks.empty() ? "the trace has no ranks" : "the trace has " + ranks.phrase();
}

void check_threads(const trace::Trace& trace, const trace::Filter& all,
                   const std::vector<trace::Filter>& options) {
  if (keeps_any_thread(trace, all)) return;
  for (const trace::Filter& option : options) {
    if (keeps_any_thread(trace, option)) continue;
    throw Error("no thread matches {}; {}{}", option.text, where_to_look(trace, option),
                damage_of(trace));
  }
  throw Error("no thread matches all of {}; {}{}", all.text, where_to_look(trace, {}),
              damage_of(trace));
}

// One of several readers sees only its own streams, and cannot tell.
void warn_if_empty(trace::Trace& trace, const std::vector<trace::Filter>& options) {
  if (!trace.filter.chooses_names() && trace::keeps_any_sample(trace)) return;
  const auto is_ours = [&](const trace::Process& process) { return trace.is_ours(process); };
  if (options.empty() || trace.events == 0 || !std::ranges::all_of(trace.processes, is_ours) ||
      trace::keeps_any_event(trace)) {
    return;
  }
  const trace::Filter all = trace.filter;
  const auto culprit = std::ranges::find_if(options, [&](const trace::Filter& option) {
    trace.set_filter(option);
    return options.size() == 1 || !trace::keeps_any_event(trace);
  });
  trace.filter = all;
  const std::string folder = trace.path.string();
  if (culprit == options.end()) {
    warn(fmt::format("no event of {} matches all of {}, though each keeps some", folder, all.text));
  } else {
    warn(fmt::format(
        "{} leaves no event of {}{}", culprit->text, folder,
        culprit->included.empty() ? "" : "; a pattern must match the whole name, as '*PME*' does"));
  }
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

std::vector<trace::Filter> FilterOptions::one_by_one(const trace::Filter& all) const {
  using trace::Filter;
  std::vector<Filter> options;
  const auto add = [&options](const char* flag, const auto& values) -> Filter& {
    std::vector<std::string> words;
    for (const auto& value : values) words.insert(words.end(), {flag, fmt::format("{}", value)});
    options.emplace_back().text = to_utf8(shell_command(words));
    return options.back();
  };
  const auto add_list = [&](const char* flag, auto Filter::* list) {
    if (!(all.*list).empty()) add(flag, all.*list).*list = all.*list;
  };
  if (from_) add("--from", std::array{*from_}).window.from_ns = all.window.from_ns;
  if (to_) add("--to-time", std::array{*to_}).window.to_ns = all.window.to_ns;
  if (ranks_) add("--rank", std::array{*ranks_}).ranks = all.ranks;
  add_list("--thread", &Filter::threads);
  add_list("--pid", &Filter::pids);
  add_list("--domain", &Filter::domains);
  add_list("--name", &Filter::included);
  add_list("--exclude", &Filter::excluded);
  return options;
}

void FilterOptions::apply_to(trace::Trace& trace, Names names) const {
  trace::Filter filter = filter_;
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
  const std::vector<trace::Filter> options = one_by_one(filter);
  for (const trace::Filter& option : options)
    filter.text += (filter.text.empty() ? "" : " ") + option.text;
  check_threads(trace, filter, options);
  trace.set_filter(std::move(filter));
  if (names == Names::kOfEvents) warn_if_empty(trace, options);
}

void ReadingOptions::define(CLI::App& app, Times times) {
  app.add_option("trace", path, "The folder that `furrow record` made, or another tool's file")
      ->required();
  FilterOptions::define(app, times);
}

}  // namespace furrow::cli
