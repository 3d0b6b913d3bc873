#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/format/label.h"

namespace furrow::output {

// Writes the kind, tags and arguments of one label's events as a JSON object. It runs for every
// event of an export, so it prepares the keys once and adds the values by hand.
class ArgsJson {
 public:
  // `quote` is written for each double quote, so that the object can stand inside a field of CSV.
  explicit ArgsJson(const trace::Label& label, std::string_view quote = "\"");

  // If so, `append` adds nothing.
  [[nodiscard]] bool is_empty() const { return fixed_.empty() && args_.empty(); }

  // The correlation is left out, and so is the result of a range that never ended.
  void append(std::string& out, const uint64_t* values, bool is_unfinished) const;

 private:
  struct Arg {
    std::string key;  // with its quotes and colon
    size_t at;
    ArgType type;
  };

  std::string fixed_;
  std::vector<Arg> args_;
  std::string_view quote_;
  bool has_result_;
};

}  // namespace furrow::output
