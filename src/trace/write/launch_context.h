#pragma once

#include <string>

#include "trace/format/label_text.h"
#include "trace/write/stored_operation.h"

namespace furrow::trace {

// What device work was launched in. A `Range` stands for a label, and is empty where there is none.
template <typename Range>
struct LaunchContext {
  // Give it the open ranges, outermost first.
  void enter(const StoredOperation& operation, Range range) {
    if (operation.role == Role::kAnnotation) annotation = range;
    if (operation.role != Role::kOperator) return;
    inner_operator = range;
    if (operation.detail != Detail::kNone) {
      outer_operator = {};
    } else if (outer_operator == Range{}) {
      outer_operator = range;
    }
  }

  // `text_of` gives a range's label, as it is stored.
  void add_tags(std::string& text, auto text_of) const {
    const auto add = [&](std::string_view key, Range range) {
      if (range == Range{}) return;
      const auto stored = text_of(range);
      std::string_view rest = stored;
      const std::string_view title = take_part(rest);
      Label with_place;
      if (rest.starts_with('@')) read_label_text(stored, with_place);
      add_tag(text, key, (with_place.place ? with_place.name : title).substr(0, kMaxTagBytes));
    };
    add(kRangeTag, annotation);
    add(kOperatorTag, inner_operator);
    if (outer_operator != inner_operator) add(kOuterOperatorTag, outer_operator);
  }

  Range annotation{};
  Range inner_operator{};
  Range outer_operator{};  // the one that the program called
};

}  // namespace furrow::trace
