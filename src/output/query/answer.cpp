#include "output/query/answer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/lists.h"
#include "base/text.h"
#include "output/json_writer.h"
#include "output/text_table.h"

namespace furrow::query {
namespace {

void write_csv_line(const std::vector<Cell>& row, output::Output& output) {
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
    std::string key = name;
    for (int again = 1; std::ranges::count(keys, key) != 0; ++again)
      key = fmt::format("{}:{}", name, again);
    keys.push_back(std::move(key));
  }
  return keys;
}

void add_row(output::JsonWriter& json, const std::vector<std::string>& keys,
             const std::vector<Cell>& row) {
  for (size_t at = 0; at < keys.size(); ++at) {
    switch (row[at].type) {
      case Cell::Type::kNull: json.add(keys[at], nullptr); break;
      case Cell::Type::kNumber: json.add(keys[at], output::RawJson{row[at].text}); break;
      case Cell::Type::kText: json.add(keys[at], row[at].text); break;
    }
  }
}

}  // namespace

void write_text(Query& query, output::Output& output) {
  using output::TextColumn;
  std::vector<TextColumn> columns;
  for (const std::string& name : query.columns())
    columns.push_back({printable(name), TextColumn::Kind::kName, columns.size() + 1});
  output::TextTable table(output, std::move(columns));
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

void write_csv(Query& query, output::Output& output) {
  const auto heading = [](const std::string& name) { return Cell{Cell::Type::kText, name}; };
  write_csv_line(list_of<Cell>(query.columns(), heading), output);
  while (query.next()) write_csv_line(query.row(), output);
}

void write_json(Query& query, output::Output& output) {
  const std::vector<std::string> keys = json_keys(query);
  output::JsonWriter::write_compact(output, [&](output::JsonWriter& json) {
    json.add("columns", keys);
    json.add_list("rows", [&] {
      while (query.next()) json.item([&] { add_row(json, keys, query.row()); });
    });
    json.add("complete", query.trace().is_complete());
  });
}

}  // namespace furrow::query
