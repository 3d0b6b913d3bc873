// Reads what model/mpi_requests.h adds to MPI's marks.
#pragma once

#include <algorithm>
#include <array>

#include "model/mpi_requests.h"
#include "trace/label.h"

namespace furrow::trace {

// 0 if the event has no such argument.
inline uint64_t arg_named(std::string_view name, const Label& label, const uint64_t* args) {
  const auto& all = label.operation->args;
  const auto found = std::ranges::find(all, name, &OperationInfo::Arg::name);
  return found == all.end() ? 0 : args[found - all.begin()];
}

class RequestMark {
 public:
  enum class Kind : uint8_t { kNone, kPost, kComplete, kJoin, kStalled, kPending };

  RequestMark() = default;
  explicit RequestMark(const Label& label) {
    // In the order of the enumeration.
    constexpr std::array kSorts = {&mpi::kPost, &mpi::kComplete, &mpi::kJoin, &mpi::kStalled,
                                   &mpi::kPending};
    const OperationInfo& operation = *label.operation;
    if (label.shape != Shape::kMark || operation.domain != name_of(Domain::kMpi)) return;
    const auto sort = std::ranges::find(kSorts, operation.op, &CallSpec::name);
    if (sort != kSorts.end()) kind_ = static_cast<Kind>(sort - kSorts.begin() + 1);
    const auto arg = std::ranges::find(operation.args, "request", &OperationInfo::Arg::name);
    if (arg != operation.args.end()) place_ = static_cast<size_t>(arg - operation.args.begin()) + 1;
  }

  [[nodiscard]] Kind kind() const { return kind_; }
  // Also of a `send` or a `receive`. 0 if it has none.
  [[nodiscard]] uint64_t request(const uint64_t* args) const {
    return place_ == 0 ? 0 : args[place_ - 1];
  }

 private:
  Kind kind_ = Kind::kNone;
  size_t place_ = 0;  // from 1
};

}  // namespace furrow::trace
