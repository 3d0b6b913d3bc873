#include "trace/stored_operation.h"

#include <map>
#include <vector>

#include "trace/payload.h"

namespace furrow::trace {

StoredOperation::StoredOperation(Domain domain, Shape shape, std::string_view op,
                                 std::string_view kind, std::span<const ArgSpec> args)
    : domain(domain),
      shape(shape),
      arg_count(static_cast<uint8_t>(args.size())),
      has_result(!args.empty() && args.back().name == kResultArg) {
  PayloadWriter out;
  out.text(name_of(domain))
      .text(op)
      .text(kind)
      .number(static_cast<uint64_t>(shape))
      .number(args.size());
  for (const ArgSpec& arg : args) out.text(arg.name).number(static_cast<uint64_t>(arg.type));
  bytes = out.bytes();
}

const StoredOperation& StoredOperation::lasting(const StoredOperation& copy) {
  static std::map<std::string, StoredOperation> loaded;
  return loaded.try_emplace(copy.bytes, copy).first->second;
}

const StoredOperation& StoredOperation::of(Operation operation) {
  static const std::vector<StoredOperation> kRows = [] {
    std::vector<StoredOperation> stored;
    stored.reserve(kOperationCount);
    for (const OperationSpec& spec : rows::kAll) {
      stored.emplace_back(spec.domain, spec.shape, spec.op, spec.kind,
                          std::span(spec.args).first(spec.arg_count()));
    }
    return stored;
  }();
  return kRows[static_cast<size_t>(operation)];
}

}  // namespace furrow::trace
