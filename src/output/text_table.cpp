#include "output/text_table.h"

#include <algorithm>
#include <utility>

#include "base/lists.h"
#include "output/terminal_text.h"

namespace furrow::output {
namespace {

constexpr size_t kBetweenColumns = 2;

}  // namespace

TextTable::TextTable(Output& output, std::vector<TextColumn> columns)
    : output_(output),
      room_(output.terminal_columns()),
      columns_(std::move(columns)),
      widths_(columns_.size()) {}

void TextTable::add(std::vector<std::string> cells, std::string note) {
  constexpr size_t kMostHeldCells = 20'000;
  if (held_.size() * columns_.size() >= kMostHeldCells) write_held();
  held_.push_back({std::move(cells), std::move(note)});
}

std::vector<std::string> TextTable::finish() {
  write_held();
  std::ranges::reverse(dropped_);
  return std::move(dropped_);
}

void TextTable::write_held() {
  constexpr size_t kWidestPadded = 120;  // one huge name must not pad all the rest
  // On a terminal, later lines may be laid out otherwise, and so get a heading of their own.
  if (!std::exchange(has_heading_, true) || room_ != 0) {
    Line& heading = *held_.emplace(held_.begin());
    for (const TextColumn& column : columns_) heading.cells.push_back(column.title);
  }
  for (const Line& line : held_) {
    for (size_t at = 0; at < widths_.size(); ++at) {
      const size_t width = std::min(width_of(line.cells[at]), room_ == 0 ? kWidestPadded : room_);
      widths_[at] = std::max(widths_[at], width);
    }
  }
  for (size_t at = 0; at < widths_.size(); ++at) {
    if (columns_[at].widest == 0) continue;
    widths_[at] = std::min(widths_[at], columns_[at].widest);
    if (room_ == 0) shorten(at);
  }
  if (room_ != 0) {
    drop_columns();
    shorten_names();
  }
  for (const Line& line : held_) write(line);
  held_.clear();
}

void TextTable::drop_columns() {
  constexpr size_t kLeastForLesserName = 24;
  while (std::ranges::count_if(columns_, &TextColumn::is_shown) > 1) {
    size_t needed = 0;
    TextColumn* least_wanted = nullptr;
    for (size_t at = 0; at < columns_.size(); ++at) {
      TextColumn& column = columns_[at];
      if (!column.is_shown) continue;
      const size_t for_name = column.drop_order == 0 ? 9 * room_ / 20 : kLeastForLesserName;
      const bool is_name = column.kind == TextColumn::Kind::kName;
      needed += kBetweenColumns + (is_name ? std::min(widths_[at], for_name) : widths_[at]);
      if (column.drop_order > (least_wanted == nullptr ? 0 : least_wanted->drop_order))
        least_wanted = &column;
    }
    if (needed <= room_ + kBetweenColumns || least_wanted == nullptr) return;
    least_wanted->is_shown = false;
    dropped_.push_back(least_wanted->title);
  }
}

// The widest columns are narrowed first.
void TextTable::shorten_names() {
  constexpr size_t kNarrowest = 8;
  std::vector<size_t> names;
  size_t needed = 0;
  for (size_t at = 0; at < columns_.size(); ++at) {
    if (!columns_[at].is_shown) continue;
    needed += kBetweenColumns + widths_[at];
    if (columns_[at].kind == TextColumn::Kind::kName) names.push_back(at);
  }
  for (; !names.empty() && needed > room_ + kBetweenColumns; --needed) {
    size_t& widest = widths_[std::ranges::max(names, {}, [&](size_t at) { return widths_[at]; })];
    if (widest <= kNarrowest) break;
    --widest;
  }
  for (const size_t at : names) shorten(at);
}

void TextTable::shorten(size_t column) {
  const auto cell = [column](Line& line) { return &line.cells[column]; };
  shorten_apart(list_of<std::string*>(held_, cell), widths_[column]);
}

void TextTable::write(const Line& line) {
  std::string text;
  size_t owed = 0;  // spaces, which are written only if something follows them
  for (size_t at = 0; at < columns_.size(); ++at) {
    if (!columns_[at].is_shown) continue;
    const std::string& cell = line.cells[at];
    const size_t padding = widths_[at] - std::min(widths_[at], width_of(cell));
    const bool is_number = columns_[at].kind == TextColumn::Kind::kNumber;
    if (is_number) owed += padding;
    if (!cell.empty()) text.append(std::exchange(owed, 0), ' ').append(cell);
    owed += kBetweenColumns + (is_number ? 0 : padding);
  }
  std::string& out = output_.buffer();
  out += room_ == 0 ? text : fitted_line(room_, text, "");
  if (!line.note.empty()) {
    const size_t width = width_of(line.note);
    if (room_ == 0 || width_of(text) + kBetweenColumns + width <= room_) {
      out.append(kBetweenColumns, ' ').append(line.note);
    } else {
      out.append(1, '\n').append(room_ - std::min(room_, width), ' ');
      out += shortened_in_middle(line.note, room_);
    }
  }
  out += '\n';
  output_.drain();
}

}  // namespace furrow::output
