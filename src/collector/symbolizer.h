#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "ring/layout.h"

namespace furrow::collector {

// Names places in code from the files on disk.
class Symbolizer {
 public:
  Symbolizer();
  Symbolizer(const Symbolizer&) = delete;
  Symbolizer& operator=(const Symbolizer&) = delete;
  ~Symbolizer();

  // The call that returns to `site`, as the best of "function (file:line)",
  // "function (library+0xoffset)" and "library+0xoffset".
  std::string name(const std::string& path, const ring::Site& site);

 private:
  class Module;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Module>> modules_;
};

}  // namespace furrow::collector
