#include "export/phrases.h"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "base/units.h"

namespace furrow::exporting {

std::string ending_of(const trace::Outcome& outcome) {
  switch (outcome.kind) {
    case trace::Outcome::Kind::kExited: return fmt::format("Exited with status {}", outcome.code);
    case trace::Outcome::Kind::kSignalled:
      return fmt::format("Ended by signal {} ({})", outcome.code, strsignal(outcome.code));
    case trace::Outcome::Kind::kUnknown: break;
  }
  return "Last seen";
}

std::string text_of(const trace::NoticeEntry& notice) {
  if (notice.severity != Severity::kDropped && !is_left_out(notice.key)) return notice.message;
  constexpr std::string_view kPlural = "events were";
  std::string text = readable_count(notice.count) + " " + notice.message;
  if (const size_t at = text.find(kPlural); notice.count == 1 && at != std::string::npos) {
    text.replace(at, kPlural.size(), "event was");
  }
  return text;
}

std::string_view name_of(Severity severity) {
  constexpr std::array kNames = {"info", "warning", "misuse", "dropped", "damage"};
  static_assert(kNames.size() == static_cast<size_t>(Severity::kDamage) + 1);
  return kNames[static_cast<size_t>(severity)];
}

}  // namespace furrow::exporting
