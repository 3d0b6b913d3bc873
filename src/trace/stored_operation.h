#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/operations.h"

namespace furrow::trace {

// An operation as the dictionaries of chunks hold it.
struct StoredOperation {
  StoredOperation(Domain domain, Shape shape, std::string_view op, std::string_view kind,
                  std::span<const ArgSpec> args);

  // Of a row of the table. It lasts for good.
  static const StoredOperation& of(Operation operation);

  Domain domain;
  Shape shape;
  uint8_t arg_count;
  bool has_result;
  std::string bytes;
};

}  // namespace furrow::trace
