#include "trace/read/filter.h"

#include "common/model/pattern.h"
#include "trace/read/trace.h"

namespace furrow::trace {
namespace {

bool any_matches(const std::vector<std::string>& patterns, std::string_view text) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& each) { return pattern::matches(each, text); });
}

}  // namespace

bool Filter::keeps(const Thread& thread) const {
  if (!pids.empty() && std::ranges::count(pids, thread.process->pid) == 0) return false;
  if (!ranks.empty() && !ranks.contains(thread.process->rank.number)) return false;
  return threads.empty() || any_matches(threads, std::to_string(thread.tid)) ||
         any_matches(threads, thread.name);
}

bool Filter::keeps(std::string_view domain, std::string_view name) const {
  if (!domains.empty() && std::ranges::count(domains, domain) == 0) return false;
  return (included.empty() || any_matches(included, name)) && !excludes(name);
}

bool Filter::excludes(std::string_view name) const { return any_matches(excluded, name); }

}  // namespace furrow::trace
