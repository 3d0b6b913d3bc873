// The domain, role and name that another tool's region would have had in a recording.
#pragma once

#include <map>

#include "import/otf2/definitions.h"

namespace furrow::import::otf2 {

struct Meaning {
  LabelId label{};
  Role role = Role::kOther;
};

class Regions {
 public:
  Regions(const Definitions& definitions, Recording& recording)
      : definitions_(definitions), recording_(recording) {}

  Meaning of(const Region& region);
  // As a row of common/model/operations.h, at the place of the region, which may be null.
  Meaning as(Operation row, const Region* region);

  [[nodiscard]] trace::Place place_of(const Region& region) const;

 private:
  Meaning meaning_of(const Region& region);
  Meaning of_call(Domain domain, std::string_view function);
  Meaning plain(Domain domain, std::string_view op, Role role, std::string_view text);

  const Definitions& definitions_;
  Recording& recording_;
  std::unordered_map<const Region*, Meaning> meanings_;
  std::map<std::pair<Operation, const Region*>, Meaning> constructs_;
};

// The row of OpenMP's with that `op` and `kind`. A misspelt word does not compile.
consteval Operation construct(std::string_view op, std::string_view kind = "") {
  size_t row = 0;
  while (rows::kAll.at(row).op != op || rows::kAll.at(row).kind != kind) ++row;
  return static_cast<Operation>(row);
}

std::string file_name_in(std::string_view path);

}  // namespace furrow::import::otf2
