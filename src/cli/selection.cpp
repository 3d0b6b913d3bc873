#include "cli/selection.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/values.h"
#include "common/ring/clock.h"

namespace furrow::cli {
namespace {

void add_patterns(const char* flag, const std::vector<std::string>& given, ring::Patterns& into) {
  for (const std::string& text : given) {
    if (!into.add(text)) {
      throw CLI::ValidationError(flag,
                                 fmt::format("its patterns take over {} bytes; join some with *",
                                             ring::Patterns::kBytes - 1));
    }
  }
}

void read_occurrences(const std::string& given, ring::Selection& selection) {
  std::string_view rest = given;
  const bool has_first = take_number(rest, selection.first_occurrence);
  if (rest.starts_with('-')) {
    rest.remove_prefix(1);
    take_number(rest, selection.last_occurrence);
  } else {
    selection.last_occurrence = selection.first_occurrence;
  }
  if (!has_first || !rest.empty() || selection.first_occurrence == 0 ||
      selection.last_occurrence < selection.first_occurrence) {
    throw CLI::ValidationError("--occurrences",
                               fmt::format("'{}' is not N, N-M or N-, counting up from 1", given));
  }
}

}  // namespace

void SelectionOptions::define(CLI::App& app) {
  add_patterns_option(app, "--include", include_,
                      "Record only names that match, as in 'PME*'; may repeat");
  add_patterns_option(app, "--exclude", exclude_, "Leave out names that match; may repeat");
  CLI::Option* capture = add_patterns_option(app, "--capture", capture_,
                                             "Record only while a range of this name is open");
  app.add_option("--occurrences", occurrences_,
                 "Which of those ranges to record in, counting from 1")
      ->type_name("N[-M]")
      ->needs(capture);
  app.add_option("--delay", delay_, "Record nothing for this long, as in 500ms or 2s")
      ->type_name("TIME");
  app.add_option("--duration", duration_, "Stop recording after this long; the command runs on")
      ->type_name("TIME");
}

ring::Selection SelectionOptions::settle() const {
  ring::Selection selection;
  add_patterns("--include", include_, selection.include);
  add_patterns("--exclude", exclude_, selection.exclude);
  add_patterns("--capture", capture_, selection.capture);
  if (occurrences_) read_occurrences(*occurrences_, selection);

  const uint64_t delay_ns = delay_ ? nanoseconds_in("--delay", *delay_) : 0;
  const uint64_t from_ns = ring::monotonic_ns() + delay_ns;
  if (delay_ns != 0) selection.from_ns = from_ns;
  if (duration_) {
    selection.until_ns = from_ns + nanoseconds_in("--duration", *duration_);
    if (selection.until_ns == from_ns) {
      throw CLI::ValidationError("--duration", "0 would record nothing; leave it out for no limit");
    }
  }
  return selection;
}

}  // namespace furrow::cli
