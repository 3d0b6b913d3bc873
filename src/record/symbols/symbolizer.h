#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "common/ring/layout.h"
#include "trace/format/place.h"

namespace furrow::symbols {

// Finds places in code from the files on disk.
class Symbolizer {
 public:
  Symbolizer();
  Symbolizer(const Symbolizer&) = delete;
  Symbolizer& operator=(const Symbolizer&) = delete;
  ~Symbolizer();

  // Of the call that returns to `site`. It is valid until the next call.
  const trace::Place& place_of(const std::string& path, const ring::Site& site);

 private:
  class Module;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Module>> modules_;
};

}  // namespace furrow::symbols
