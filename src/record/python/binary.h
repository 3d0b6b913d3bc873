// What the files of an interpreter and of its C library tell. All addresses are a file's own.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "record/python/batch.h"
#include "record/python/layout.h"

namespace furrow::python {

// What one of their functions means in a stack.
enum class Part : uint8_t {
  kPlumbing,
  kLoop,       // it runs bytecode
  kShown,      // it tells a user something
  kCollector,  // of garbage, which is shown too
  kLock,
  kQueue,
  kCondition,
};

class Parts {
 public:
  void add(Extent function, Part part);
  [[nodiscard]] Part at(uint64_t address) const;
  [[nodiscard]] bool has(Part part) const;

 private:
  std::vector<std::pair<Extent, Part>> functions_;  // in order
};

struct Binary {
  uint64_t runtime = 0;  // `_PyRuntime`
  Layout layout{};
  Parts parts;
  Extent code;  // the interpreter's. A program that has one linked into it has its own code too
  bool hides_collector = false;  // it is stripped of that symbol
};

// It goes by the name alone.
bool may_have_interpreter(std::string_view path);

// Nothing if the file has no interpreter. `problem` is set if it has one that cannot be read.
std::optional<Binary> read_binary(std::string_view path, const File& file, std::string& problem);

Parts parts_of_c_library(const File& file);

inline std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace furrow::python
