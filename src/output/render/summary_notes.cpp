#include "output/render/summary_notes.h"

#include <fmt/format.h>

#include "analysis/device_work.h"
#include "base/text.h"
#include "base/units.h"
#include "output/summary_fields.h"

namespace furrow::output {
namespace {

using analysis::Details;
using analysis::Row;

constexpr size_t kMostTagLetters = 48;

std::string short_number(long double number) {
  const bool is_whole = number == std::trunc(number) && std::abs(number) < 1e12L;
  return is_whole ? exact_number(number) : fmt::format("{:.6g}", number);
}

// The first operator that launched it, or else the first annotation.
std::string launcher_of(const Details& details) {
  for (const std::string_view key : {kOperatorTag, kRangeTag}) {
    const auto tag = std::ranges::find(details.tags(), key, &Details::Tag::key);
    if (tag == details.tags().end()) continue;
    return fmt::format("{} {}{}", key, shortened(tag->values[0], kMostTagLetters),
                       tag->values.size() > 1 ? ", ..." : "");
  }
  return "";
}

void add_tags(std::vector<std::string>& notes, const Row& row, TagNotes wanted) {
  const Role role = row.name->operation->role;
  if (role == Role::kOperator) return;  // the shapes of its tensors would fill the screen
  if (analysis::is_device_work(role) && wanted != TagNotes::kAll) {
    const std::string launcher = wanted == TagNotes::kNoLauncher ? "" : launcher_of(*row.details);
    if (!launcher.empty()) notes.push_back(printable(launcher));
    return;
  }
  for (const Details::Tag& tag : row.details->tags()) {
    if (tag.key == kSymbolTag) continue;
    const size_t most = wanted == TagNotes::kAll ? SIZE_MAX : kMostTagLetters;
    notes.push_back(printable(tag.key + ' ' + shortened(all_values(tag), most)));
  }
}

void add_values(std::vector<std::string>& notes, const Row& row) {
  const Details::Values& values = row.details->values();
  if (values.count == 0) return;
  if (!row.name->operation->args.empty() && row.name->operation->args[0].name == kBytesArg) {
    notes.push_back(readable_bytes(static_cast<uint64_t>(std::min(values.sum, 1e19L))) + " in all");
  } else if (values.min == values.max) {
    notes.push_back("value " + short_number(values.min));
  } else {
    notes.push_back(fmt::format("values {} to {}, mean {}, last {}", short_number(values.min),
                                short_number(values.max), short_number(values.mean()),
                                short_number(values.last)));
  }
}

}  // namespace

std::string notes_on(const Row& row, TagNotes wanted) {
  std::vector<std::string> notes;
  if (row.details) {
    add_tags(notes, row, wanted);
    add_values(notes, row);
  }
  if (row.unfinished != 0) notes.push_back(readable_count(row.unfinished) + " unfinished");
  return notes.empty() ? "" : fmt::format("[{}]", fmt::join(notes, "; "));
}

}  // namespace furrow::output
