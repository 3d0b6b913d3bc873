// Walks through a file of JSON of any size. The caller enters the large objects and arrays, and
// takes what is in them whole or skips it:
//
//   if (json.enter('{')) {
//     while (const auto key = json.next_key()) {
//       if (*key != "events" || !json.enter('[')) json.skip();
//       else while (const JsonValue* event = json.next_element()) ...
//     }
//   }
//   json.report();
//
// A file that is cut short simply ends there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "import/input.h"
#include "import/json_parser.h"
#include "import/recording.h"

namespace furrow::import {

class JsonReader {
 public:
  JsonReader(const std::filesystem::path& path, Recording& recording, size_t block_bytes = 1 << 18);

  // At the top level: whether an object or an array follows. Files may have been joined.
  bool has_document();
  // If the next value starts with that bracket.
  bool enter(char bracket);
  // In an object: nothing at its end. The key's value must then be entered, taken or skipped.
  std::optional<std::string> next_key();
  // In an array: whether an element follows, for the same.
  bool has_element();
  // Valid until the next call. It is absent if the value makes no sense.
  const JsonValue& take();
  void skip();

  // Takes an element, or gives null at the array's end. After one that makes no sense it goes on
  // with the next object that has the member `landmark`.
  const JsonValue* next_element(std::string_view landmark);

  // Tells the recording what was mended or lost. Call it once, at the end.
  void report();

 private:
  // The next letter that is no space, or 0 at the end.
  char peek();
  bool refill();
  const JsonValue* parse();

  Input input_;
  Recording& recording_;
  size_t block_bytes_;
  std::vector<char> buffer_;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  bool is_last_ = false;
  std::string closers_;  // of what has been entered
  JsonParser parser_;
  uint64_t mended_ = 0;
  uint64_t broken_ = 0;
  bool is_counted_ = false;  // the broken element whose pieces are being read
  bool has_cut_value_ = false;
  size_t false_cuts_ = 0;
};

}  // namespace furrow::import
