// Aligned columns. On a terminal they fit its width; anywhere else none is left out.
#pragma once

#include <string>
#include <vector>

#include "output/output.h"

namespace furrow::output {

struct TextColumn {
  enum class Kind : uint8_t {
    kNumber,  // to the right
    kWord,    // to the left
    kName,    // to the left, and shortened to fit
  };

  std::string title;
  Kind kind = Kind::kNumber;
  // If names would get too little room, columns are dropped, the highest first. Those with 0 stay.
  size_t drop_order = 0;
  bool is_shown = true;
  size_t widest = 0;  // of a name, even in a pipe; 0 for no limit
};

// For the names in other tools' traces, where a kernel's may have a thousand letters.
inline constexpr size_t kWidestImportedName = 80;

class TextTable {
 public:
  TextTable(Output& output, std::vector<TextColumn> columns);

  // The cells must be printable. A note follows the last, or goes below it if there is no room.
  void add(std::vector<std::string> cells, std::string note = "");
  void holds_numbers(size_t column) { columns_[column].kind = TextColumn::Kind::kNumber; }

  // Call after the last row. Returns the titles of the columns that had no room.
  std::vector<std::string> finish();

 private:
  struct Line {
    std::vector<std::string> cells;
    std::string note;
  };

  void write_held();
  void drop_columns();
  void shorten_names();
  void shorten(size_t column);
  void write(const Line& line);

  Output& output_;
  size_t room_;  // 0 for no limit
  std::vector<TextColumn> columns_;
  std::vector<size_t> widths_;
  std::vector<Line> held_;  // until their widths are known
  std::vector<std::string> dropped_;
  bool has_heading_ = false;
};

}  // namespace furrow::output
