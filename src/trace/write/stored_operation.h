#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "common/model/operations.h"
#include "trace/format/label.h"

namespace furrow::trace {

// An operation as the dictionaries of chunks hold it.
struct StoredOperation {
  // Readers see the domain of `info`. The other says among which ranges it nests.
  StoredOperation(Domain domain, const OperationInfo& info);
  // `args` are written as a CallSpec's, and `c` is a correlation. Throws Malformed for nonsense.
  StoredOperation(Domain domain, Shape shape, std::string_view op, std::string_view args = "",
                  Role role = Role::kCall, Detail detail = Detail::kNone);

  // Of a row of the table. It lasts for good.
  static const StoredOperation& of(Operation operation);
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it is used within the expression
  static const StoredOperation& of(const StoredOperation& itself) { return itself; }

  auto operator<=>(const StoredOperation&) const = default;

  // Saves what the pointer points to, or loads that and makes it last for good.
  static void keep(auto& archive, const StoredOperation*& pointer) {
    StoredOperation copy = pointer != nullptr ? *pointer : StoredOperation();
    archive(copy.domain, copy.shape, copy.role, copy.detail, copy.arg_count, copy.has_result,
            copy.names, copy.args);
    if (pointer == nullptr && !copy.names.empty()) pointer = &lasting(copy);
  }

  Domain domain{};
  Shape shape{};
  Role role{};
  Detail detail{};
  uint8_t arg_count = 0;
  bool has_result = false;
  std::string names;  // the bytes before the shape
  std::string args;   // and those after it

 private:
  StoredOperation() = default;
  static const StoredOperation& lasting(const StoredOperation& copy);
};

struct StoredLabel {
  void serialize(auto& archive) {
    StoredOperation::keep(archive, operation);
    archive(text);
  }

  const StoredOperation* operation = nullptr;
  std::string text;  // see label_text.h
};

}  // namespace furrow::trace
