// Lets a made-up trace give its events as they are shown, and leave out what the names imply.
#pragma once

#include "trace/read/known_names.h"
#include "trace/write/builder.h"

namespace furrow::testing {

// With the role that a range of this name has.
inline const trace::StoredOperation& range_named(trace::Builder& builder, Domain domain,
                                                 const std::string& op,
                                                 std::string_view args = "") {
  const auto info = std::make_shared<trace::OperationInfo>();
  info->domain = name_of(domain);
  info->op = op;
  trace::Label label;
  label.operation = info;
  trace::infer_role(label, *info);
  return builder.operation({domain, Shape::kRange, op, args, info->role, info->detail});
}

// "loop @ f (a.c:42)" gets its place.
inline std::string with_place(std::string_view name) {
  const size_t at = name.find(trace::kPlaceJoint);
  if (at == std::string_view::npos) return std::string(name);
  return trace::label_text(name.substr(0, at),
                           trace::place_in(name.substr(at + trace::kPlaceJoint.size())));
}

}  // namespace furrow::testing
