#include "query/answer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace furrow::query {
namespace {

// In a terminal's cells, which fmt knows but tells only by how much it pads.
size_t width_of(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text.size();
  const size_t room = 2 * text.size();
  return room + text.size() - fmt::formatted_size("{:<{}}", text, room);
}

// Holds some lines back to find their columns' widths, which only ever grow.
class TextTable {
 public:
  TextTable(size_t columns, exporting::Output& output) : output_(output), layout_(columns) {}

  void add(const std::vector<Cell>& row) {
    constexpr size_t kHeldCells = 20'000;
    constexpr size_t kWidestColumn = 120;  // one huge name must not pad all the rest
    for (size_t at = 0; at < row.size(); ++at) {
      held_.push_back(printable(row[at].text));
      layout_[at].width =
          std::max(layout_[at].width, std::min(width_of(held_.back()), kWidestColumn));
      layout_[at].has_numbers |= row[at].type == Cell::Type::kNumber;
    }
    if (held_.size() >= kHeldCells) write();
  }

  void write() {
    std::string& out = output_.buffer();
    size_t at = 0;
    size_t owed = 0;  // spaces, which are written only if something follows them
    for (const std::string& text : held_) {
      const size_t padding = layout_[at].width - std::min(layout_[at].width, width_of(text));
      if (layout_[at].has_numbers) owed += padding;
      if (!text.empty()) out.append(std::exchange(owed, 0), ' ').append(text);
      owed += 2 + (layout_[at].has_numbers ? 0 : padding);
      if (++at < layout_.size()) continue;
      out += '\n';
      at = owed = 0;
      output_.drain();
    }
    held_.clear();
  }

 private:
  struct Layout {
    size_t width = 0;
    bool has_numbers = false;
  };

  exporting::Output& output_;
  std::vector<Layout> layout_;
  std::vector<std::string> held_;
};

std::vector<Cell> heading_of(const Query& query) {
  std::vector<Cell> cells;
  for (const std::string& name : query.columns()) cells.push_back({Cell::Type::kText, name});
  return cells;
}

void write_csv_line(const std::vector<Cell>& row, exporting::Output& output) {
  std::string& out = output.buffer();
  if (row.size() == 1 && row[0].text.empty()) out += "\"\"";  // readers skip empty lines
  for (const Cell& cell : row) {
    out += cell.type == Cell::Type::kText ? csv_field(cell.text) : cell.text;
    out += &cell == &row.back() ? '\n' : ',';
  }
  output.drain();
}

// A join may give several columns one name, and an object cannot.
std::vector<std::string> json_keys(const Query& query) {
  std::vector<std::string> keys;
  for (const std::string& name : query.columns()) {
    std::string key = json_string(name);
    for (int again = 1; std::ranges::count(keys, key) != 0; ++again)
      key = json_string(fmt::format("{}:{}", name, again));
    keys.push_back(std::move(key));
  }
  return keys;
}

}  // namespace

void write_text(Query& query, exporting::Output& output) {
  TextTable table(query.columns().size(), output);
  table.add(heading_of(query));
  while (query.next()) table.add(query.row());
  table.write();
}

void write_csv(Query& query, exporting::Output& output) {
  write_csv_line(heading_of(query), output);
  while (query.next()) write_csv_line(query.row(), output);
}

void write_json(Query& query, exporting::Output& output) {
  const std::vector<std::string> keys = json_keys(query);
  std::string& out = output.buffer();
  out += fmt::format(R"({{"columns":[{}],"rows":[)", fmt::join(keys, ","));
  for (std::string_view opening = "\n{"; query.next(); opening = ",\n{") {
    for (size_t at = 0; at < keys.size(); ++at) {
      out.append(at == 0 ? opening : ",").append(keys[at]) += ':';
      const Cell& cell = query.row()[at];
      if (cell.type == Cell::Type::kText) {
        append_json_string(out, cell.text);
      } else {
        out += cell.type == Cell::Type::kNull ? std::string_view("null") : cell.text;
      }
    }
    out += '}';
    output.drain();
  }
  out += fmt::format("\n],\"complete\":{}}}\n", query.trace().is_complete());
}

}  // namespace furrow::query
