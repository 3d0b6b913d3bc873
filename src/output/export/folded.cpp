// Folded stacks, for flame graphs: a line for each path of names, with its self time.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/summary/summary.h"
#include "base/text.h"
#include "output/export/formats.h"

namespace furrow::output {
namespace {

// The format has no quoting, so a semicolon is written as a line end is.
void append_frame(std::string& path, const analysis::Name& name) {
  const std::string text =
      name.scope.empty() ? std::string(name.text) : fmt::format("{}: {}", name.scope, name.text);
  path += text.empty() ? "(empty name)" : replaced(printable(text), ";", "\\x3b");
}

}  // namespace

void write_folded(cluster::RankGroup& writers, trace::Trace& trace,
                  const std::filesystem::path& destination, const trace::Progress& progress) {
  std::optional<Output> output;
  if (writers.is_first()) output.emplace(destination, trace);
  writers.meet();
  const analysis::Summary summary = analysis::summarize(writers, trace, {.tree = true}, progress);
  if (!output) return;
  std::string path;
  std::vector<size_t> lengths;  // of the path above each depth
  for (const analysis::Group& group : summary.groups) {
    for (const analysis::Row* row : group.ranges.rows) {
      lengths.resize(row->depth + 1);
      path.resize(lengths.back());
      if (row->depth != 0) path += ';';
      append_frame(path, *row->name);
      lengths.push_back(path.size());
      output->buffer() += fmt::format("{} {}\n", path, row->self_ns);
      output->drain();
    }
  }
  output->commit();
}

}  // namespace furrow::output
