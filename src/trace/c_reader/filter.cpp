#include "trace/c_reader/filter.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

#include "base/error.h"
#include "base/nearest.h"
#include "common/model/domains.h"
#include "common/model/pattern.h"

namespace furrow::reader {
namespace {

constexpr size_t kFirstFilterBytes = offsetof(furrow_filter, pid_count) + sizeof(size_t);
constexpr size_t kLargestFilterBytes = 4096;

furrow_filter in_this_version(const furrow_filter& given) {
  if (given.size < kFirstFilterBytes || given.size > kLargestFilterBytes)
    throw Error("the filter's size is {}; set it to sizeof(furrow_filter)", given.size);
  const std::span bytes(reinterpret_cast<const char*>(&given), given.size);
  const size_t shared = std::min(bytes.size(), sizeof(furrow_filter));
  if (std::ranges::any_of(bytes.subspan(shared), [](char byte) { return byte != 0; }))
    throw Error("the filter sets a field that this libfurrow-reader lacks; use a later one");
  furrow_filter filter{};
  std::memcpy(&filter, bytes.data(), shared);
  return filter;
}

std::vector<std::string> words_in(const char* const* list) {
  std::vector<std::string> words;
  for (; list != nullptr && *list != nullptr; ++list) words.emplace_back(*list);
  return words;
}

std::vector<std::string> patterns_in(const char* const* list) {
  std::vector<std::string> patterns = words_in(list);
  for (const std::string& each : patterns) {
    if (const char* fault = pattern::fault_in(each))
      throw Error("'{}' is not a pattern: {}", each, fault);
  }
  return patterns;
}

std::vector<std::string> domains_in(const char* const* list) {
  std::vector<std::string> known;
  known.reserve(kDomains.size());
  for (const DomainSpec& domain : kDomains) known.emplace_back(domain.name);
  std::vector<std::string> domains = words_in(list);
  for (const std::string& each : domains) {
    if (std::ranges::count(known, each) == 0)
      throw Error("there is no domain '{}'{}", each, did_you_mean(each, known));
  }
  return domains;
}

}  // namespace

trace::Filter checked_filter(const furrow_filter& given) {
  const furrow_filter wanted = in_this_version(given);
  trace::Filter filter;
  filter.window.from_ns = wanted.from_ns;
  if (wanted.to_ns != 0) filter.window.to_ns = wanted.to_ns;
  if (filter.window.to_ns <= filter.window.from_ns)
    throw Error("the filter's to_ns must be later than its from_ns");
  filter.domains = domains_in(wanted.domains);
  filter.included = patterns_in(wanted.names);
  filter.excluded = patterns_in(wanted.excluded);
  filter.threads = patterns_in(wanted.tracks);
  if (wanted.pids == nullptr && wanted.pid_count != 0)
    throw Error("the filter has a pid_count and no pids");
  filter.pids.assign(wanted.pids, wanted.pids + wanted.pid_count);
  return filter;
}

}  // namespace furrow::reader
