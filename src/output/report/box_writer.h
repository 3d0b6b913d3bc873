// Boxes as the bytes that page/src/data.ts describes.
#pragma once

#include <string>
#include <unordered_map>

#include "output/report/names.h"

namespace furrow::report {

// A thread's rows as the page numbers them: depths, then lanes, then marks, then states.
struct RowCounts {
  RowCounts(const Timeline& timeline, const trace::Thread& thread);

  [[nodiscard]] size_t all() const { return depths + lanes + marks + states; }

  size_t depths = 0;
  size_t lanes = 0;
  size_t marks = 0;
  size_t states = 0;
};

class BoxWriter {
 public:
  struct Options {
    trace::Window window{};
    uint64_t resolution_ns = 0;   // finer boxes are merged as they are written
    size_t extra_name_bytes = 0;  // for names that are not listed
  };

  BoxWriter(const trace::Trace& trace, const Timeline& timeline, const Names& names,
            const Options& options)
      : trace_(trace), timeline_(timeline), names_(names), options_(options) {}

  // `thread` is an index into Timeline::threads. `nested` is the timeline's layer, or a finer one.
  void add(size_t thread, const Layer& nested);

  [[nodiscard]] size_t size() const { return rows_.size(); }
  [[nodiscard]] std::string bytes() const;

 private:
  // Returns whether any box is in the window.
  template <typename Code>
  bool add_row(size_t thread, size_t row, const Row& boxes, Code code_of_name);
  uint64_t code_of(NameKey name);

  const trace::Trace& trace_;
  const Timeline& timeline_;
  const Names& names_;
  Options options_;
  uint64_t coarsest_ns_ = options_.resolution_ns;
  std::unordered_map<NameKey, size_t> extra_numbers_;
  std::string extra_names_;
  size_t row_count_ = 0;
  std::string rows_;
  Row merged_;
};

}  // namespace furrow::report
