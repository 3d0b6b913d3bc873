// What every command that reads a trace takes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "trace/read/trace.h"

namespace furrow::cli {

class FilterOptions {
 public:
  enum class Times : uint8_t { kChosen, kAll };
  enum class Names : uint8_t { kOfEvents, kOfFunctions };

  void define(CLI::App& app, Times times = Times::kChosen);

  // Sets the trace's filter. Throws if it would keep no time or no thread, and warns if it keeps no
  // event and no sample. Either names the option that is to blame. Only a caller can tell whether
  // it keeps a function.
  void apply_to(trace::Trace& trace, Names names = Names::kOfEvents) const;

 private:
  // Each option that was given, as a filter of its own.
  [[nodiscard]] std::vector<trace::Filter> one_by_one(const trace::Filter& all) const;

  trace::Filter filter_;
  std::optional<std::string> from_;
  std::optional<std::string> to_;
  std::optional<std::string> ranks_;
};

// The argument TRACE, and the filters.
struct ReadingOptions : FilterOptions {
  void define(CLI::App& app, Times times = Times::kChosen);

  std::string path;
};

}  // namespace furrow::cli
