#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "analysis/roles.h"

namespace furrow::analysis {

// A name, to which time is booked.
struct Place {
  std::string name;
  std::string domain;
  Role role;

  auto operator<=>(const Place&) const = default;

  // What follows the @ of a name that comes from an address, or "".
  [[nodiscard]] std::string_view site() const {
    const size_t at =
        role == Role::kAnnotation || role == Role::kKernel ? std::string::npos : name.find(" @ ");
    return at == std::string::npos ? "" : std::string_view(name).substr(at + 3);
  }

  // The site's file and line, or its library and offset.
  [[nodiscard]] std::string_view source() const {
    const std::string_view all = site();
    const size_t open = all.rfind(" (");
    if (open == std::string::npos || !all.ends_with(')')) return all;
    return all.substr(open + 2, all.size() - open - 3);
  }
};

// One object for each place, shared by all cores, so that ledgers merge by address.
class Places {
 public:
  const Place& operator[](Place place) {
    const std::lock_guard lock(mutex_);
    return *places_.insert(std::move(place)).first;
  }

 private:
  std::mutex mutex_;
  std::set<Place> places_;
};

}  // namespace furrow::analysis
