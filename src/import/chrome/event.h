#pragma once

#include <optional>
#include <string_view>

#include "import/json_value.h"
#include "import/recording.h"

namespace furrow::import::chrome {

// The members that an event may have. It is valid as long as its JSON is.
struct Event {
  explicit Event(const JsonValue& json);

  // kNoEnd if it has no duration, as when Chrome has stopped inside it.
  [[nodiscard]] Time end() const;

  const JsonValue& json;
  char phase = 0;
  std::string_view name;
  std::string_view category;
  const JsonValue* pid = &JsonValue::kNone;
  const JsonValue* tid = &JsonValue::kNone;
  const JsonValue* duration = &JsonValue::kNone;
  const JsonValue* args = &JsonValue::kNone;
  std::optional<Time> time;
};

// A process or a thread may have a name in the place of a number.
int64_t id_in(const JsonValue& value);

// NUL divides a label's tags, so a user's text must have none.
void append_text(std::string& label, std::string_view text);
void append_tag(std::string& label, std::string_view key, std::string_view value);

// As "[[2,3],[]]", however the file is spaced.
void append_list_tag(std::string& label, std::string_view key, const JsonValue& list);

}  // namespace furrow::import::chrome
