#include "query/answer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "export/text_table.h"

namespace furrow::query {
namespace {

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
  using exporting::TextColumn;
  std::vector<TextColumn> columns;
  for (const std::string& name : query.columns())
    columns.push_back({printable(name), TextColumn::Kind::kName, columns.size() + 1});
  exporting::TextTable table(output, std::move(columns));
  while (query.next()) {
    std::vector<std::string> cells;
    cells.reserve(query.row().size());
    for (const Cell& cell : query.row()) {
      if (cell.type == Cell::Type::kNumber) table.holds_numbers(cells.size());
      cells.push_back(printable(cell.text));
    }
    table.add(std::move(cells));
  }
  if (const std::vector<std::string> dropped = table.finish(); !dropped.empty()) {
    output.buffer() +=
        fmt::format("No room for {}. A pipe or -o gets every column.\n", fmt::join(dropped, ", "));
  }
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
