#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "trace/thread_writer.h"

namespace furrow::collector {

// Operations that are in no table, but are described where they are used. See CallSpec.
class DescribedOperations {
 public:
  // For the collector's own, whose `args` are sound.
  const trace::StoredOperation& known(Domain domain, Shape shape, std::string_view op,
                                      std::string_view args) {
    return *find(domain, shape, op, args);
  }

  // From the text that defines the slot of a call or of a described mark.
  std::optional<trace::ThreadWriter::Name> name_in(std::string_view text, Domain domain,
                                                   Shape shape);

 private:
  // Null if `args` makes no sense.
  const trace::StoredOperation* find(Domain domain, Shape shape, std::string_view op,
                                     std::string_view args);
  std::map<std::string, trace::StoredOperation> operations_;
};

}  // namespace furrow::collector
