#pragma once

#include <mutex>
#include <set>
#include <string>
#include <tuple>

#include "trace/format/label.h"
#include "trace/read/filter.h"

namespace furrow::analysis {

// A place's file and line, or its module and offset, or at least its function.
inline std::string source_of(const trace::Place& place) {
  const std::string source = place.source();
  return source.empty() ? place.function : source;
}

// What time is attributed to: all ranges of one name. Unlike a label, it outlives its chunk.
struct RangeName {
  static RangeName of(const trace::Label& label) {
    return {label.name, label.operation->domain, label.role(),
            label.place ? *label.place : trace::Place()};
  }

  // Not by place, since one line of source may be at several addresses.
  auto operator<=>(const RangeName& other) const {
    return std::tie(text, domain, role) <=> std::tie(other.text, other.domain, other.role);
  }

  std::string text;
  std::string domain;
  Role role{};
  trace::Place place{};
};

// Whether the filter keeps either name.
inline bool is_chosen(const trace::Filter& asked, const RangeName* name,
                      const RangeName* within = nullptr) {
  const auto is_kept = [&](const RangeName* of) {
    return of != nullptr && asked.keeps(of->domain, of->text);
  };
  if (name != nullptr && asked.excludes(name->text)) return false;
  return (asked.domains.empty() && asked.included.empty()) || is_kept(name) || is_kept(within);
}

// One object for each name, shared by all cores, so that names can be compared by address.
class RangeNames {
 public:
  // How many of a thread's names are told apart, since a program may name each range anew.
  static constexpr size_t kMost = 2048;

  const RangeName& operator[](RangeName name) {
    const std::lock_guard lock(mutex_);
    return *names_.insert(std::move(name)).first;
  }
  const RangeName& operator[](const trace::Label& label) { return (*this)[RangeName::of(label)]; }
  // Stands for this label and the others beyond `kMost`.
  const RangeName& overflow(const trace::Label& label, const char* text = "(other ranges)") {
    return (*this)[{text, label.operation->domain, label.role()}];
  }

 private:
  std::mutex mutex_;
  std::set<RangeName> names_;
};

}  // namespace furrow::analysis
