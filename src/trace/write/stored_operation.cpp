#include "trace/write/stored_operation.h"

#include <set>
#include <vector>

#include "common/model/device.h"
#include "trace/format/payload.h"

namespace furrow::trace {
namespace {

ArgType type_of(char letter) {
  switch (letter) {
    case 'u': return ArgType::kUnsigned;
    case 's': return ArgType::kSigned;
    case 'a': return ArgType::kAddress;
    case 'r': return ArgType::kReal;
    case 'c': return ArgType::kCorrelation;
    default: throw Malformed();
  }
}

OperationInfo described(Domain domain, Shape shape, std::string_view op, std::string_view args,
                        Role role, Detail detail) {
  OperationInfo info{std::string(name_of(domain)), std::string(op), "", shape, {}};
  while (!args.empty()) {
    const std::string_view arg = args.substr(0, args.find(','));
    args.remove_prefix(std::min(args.size(), arg.size() + 1));
    if (arg.size() <= 2 || info.args.size() == kMaxCallArgs + 2) throw Malformed();
    info.args.push_back({std::string(arg.substr(2)), type_of(arg[0])});
  }
  info.set_role(role, detail);
  return info;
}

}  // namespace

StoredOperation::StoredOperation(Domain domain, const OperationInfo& info)
    : domain(domain),
      shape(info.shape),
      role(info.role),
      detail(info.detail),
      arg_count(static_cast<uint8_t>(info.args.size())),
      has_result(!info.args.empty() && info.args.back().name == kResultArg),
      names(PayloadWriter().text(info.domain).text(info.op).text(info.kind).bytes()) {
  PayloadWriter out;
  out.number(arg_count);
  for (const auto& [name, type] : info.args) out.text(name).number(static_cast<uint64_t>(type));
  args = out.bytes();
}

StoredOperation::StoredOperation(Domain domain, Shape shape, std::string_view op,
                                 std::string_view args, Role role, Detail detail)
    : StoredOperation(domain, described(domain, shape, op, args, role, detail)) {}

const StoredOperation& StoredOperation::lasting(const StoredOperation& copy) {
  static std::set<StoredOperation> loaded;
  return *loaded.insert(copy).first;
}

const StoredOperation& StoredOperation::of(Operation operation) {
  static const std::vector<StoredOperation> kRows = [] {
    std::vector<StoredOperation> stored;
    stored.reserve(kOperationCount);
    for (const OperationSpec& spec : rows::kAll) {
      OperationInfo info = described(spec.domain, spec.shape, spec.op, "", {}, {});
      info.kind = spec.kind;
      for (size_t at = 0; at < spec.arg_count(); ++at)
        info.args.push_back({std::string(spec.args[at].name), spec.args[at].type});
      info.set_role(spec.role, spec.detail);
      stored.emplace_back(spec.domain, info);
    }
    return stored;
  }();
  return kRows[static_cast<size_t>(operation)];
}

}  // namespace furrow::trace
