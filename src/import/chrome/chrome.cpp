#include "import/chrome/chrome.h"

#include "import/chrome/kineto.h"
#include "import/chrome/plain_events.h"
#include "import/json_reader.h"

namespace furrow::import {
namespace {

bool recognises_chrome(const std::filesystem::path& /*file*/, std::string_view start) {
  const size_t first = start.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  const auto has = [start](std::string_view key) { return start.find(key) != start.npos; };
  if (first == start.npos || (start[first] != '{' && start[first] != '[')) return false;
  // PyTorch may list thousands of ranks before its events.
  return has(R"("traceEvents")") || has(R"("ph")") ||
         (has(R"("schemaVersion")") &&
          (has(R"("deviceProperties")") || has(R"("distributedInfo")")));
}

void read_chrome(const std::filesystem::path& file, Recording& recording) {
  JsonReader json(file, recording);
  chrome::Threads threads(recording);
  chrome::Kineto kineto(recording, threads);
  chrome::PlainEvents plain(recording, threads);
  const auto read_events = [&] {
    while (const JsonValue* element = json.next_element("ph")) {
      const chrome::Event event(*element);
      if (element->inside == 0) continue;  // a way to end the list after a comma
      if (event.phase == 'M') {
        threads.note_metadata(event);
      } else if (!event.time) {
        recording.unreadable("they have no time");
      } else if (plain.is_furrows() || !kineto.take(event)) {
        plain.take(event);
      }
    }
  };

  while (json.has_document()) {
    if (!json.enter('{')) {
      json.enter('[');
      read_events();
      continue;
    }
    while (const std::optional<std::string> key = json.next_key()) {
      if (key == "traceEvents" && json.enter('[')) {
        read_events();
      } else if (key == "otherData") {
        plain.note_heading(json.take());
      } else if (chrome::Kineto::knows(*key)) {
        kineto.note(*key, json.take());
      } else {
        json.skip();
      }
    }
  }
  json.report();
  plain.finish();
  kineto.finish();
  threads.finish(kineto.rank);
}

}  // namespace

const Format kChromeJson = {"Chrome's trace JSON", recognises_chrome, read_chrome};

}  // namespace furrow::import
