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

  // Saves what the pointer points to, or loads that and makes it last for good.
  static void keep(auto& archive, const StoredOperation*& pointer) {
    StoredOperation copy = pointer != nullptr ? *pointer : StoredOperation();
    archive(copy.domain, copy.shape, copy.arg_count, copy.has_result, copy.bytes);
    if (pointer == nullptr && !copy.bytes.empty()) pointer = &lasting(copy);
  }

  Domain domain{};
  Shape shape{};
  uint8_t arg_count = 0;
  bool has_result = false;
  std::string bytes;

 private:
  StoredOperation() = default;
  static const StoredOperation& lasting(const StoredOperation& copy);
};

}  // namespace furrow::trace
