#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

#include "export/output.h"

namespace furrow::exporting {

// A member of the top-level object, after its first: a list with one object on each line.
class JsonList {
 public:
  JsonList(Output& output, std::string_view name) : output_(output) {
    output_.buffer() += fmt::format(",\n \"{}\": [", name);
  }

  void add(const std::string& members) {
    output_.buffer() += fmt::format("{}\n  {{{}}}", std::exchange(separator_, ","), members);
    output_.drain();
  }

  void close() { output_.buffer() += ']'; }

 private:
  Output& output_;
  const char* separator_ = "";
};

}  // namespace furrow::exporting
