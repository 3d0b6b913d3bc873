// Events of any other writer, and those of Furrow's own export, which says more about each.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "import/chrome/pairs.h"
#include "import/chrome/threads.h"

namespace furrow::import::chrome {

class PlainEvents {
 public:
  PlainEvents(Recording& recording, Threads& threads)
      : recording_(recording), threads_(threads), pairs_(recording) {}

  // Of the member `otherData`, which comes before the events if Furrow wrote it.
  void note_heading(const JsonValue& heading);
  [[nodiscard]] bool is_furrows() const { return is_furrows_; }

  void take(const Event& event);
  void finish() { pairs_.finish(); }

 private:
  // These set `info_`, `text_` and `args_`.
  void describe(const Event& event, Shape shape);
  void describe_own(const Event& event, Shape shape);
  bool add_number(std::string_view name, const JsonValue& value);
  LabelId label();
  // Furrow writes a range when it ends, and so the inner first.
  uint32_t next_depth() { return is_furrows_ ? --depth_ : 0; }

  void add_counters(const Event& event);
  bool add_own_work(const Event& event);
  Thread& thread_of(const Event& event);

  Recording& recording_;
  Threads& threads_;
  Pairs pairs_;
  bool is_furrows_ = false;
  bool skips_end_ = false;  // of a span that Furrow has called unfinished
  uint32_t depth_ = ~0U - 2;
  std::unordered_map<std::string, const trace::StoredOperation*> operations_;  // by `key_`
  std::map<std::pair<uint32_t, std::string>, int32_t> named_devices_;

  Domain domain_{};
  trace::OperationInfo info_;
  std::string text_;
  std::vector<uint64_t> args_;
  std::string key_;
};

}  // namespace furrow::import::chrome
