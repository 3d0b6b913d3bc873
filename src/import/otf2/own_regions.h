// The regions of Furrow's own archives, which say all that their ranges, marks and work had.
#pragma once

#include "import/otf2/cursor.h"

namespace furrow::import::otf2 {

// On a location that threads share, it names the thread from this region on.
inline constexpr std::string_view kRecordedOn = "recorded on";

class OwnRegions {
 public:
  explicit OwnRegions(Cursor& at) : at_(at) {}

  // It is no longer among the open ones, and has the attributes of both its enter and its leave.
  void leave(const Visit& visit, Time end);

 private:
  // What the visits with one region, the same tags and the same kinds of argument share.
  struct Known {
    LabelId label{};
    trace::OperationInfo operation{};
    std::string tags{};
  };

  const Known& describe(const Visit& visit);
  [[nodiscard]] Known described(const Visit& visit) const;
  void tell_work(const Visit& visit, const Known& known, Time end);

  Cursor& at_;
  std::unordered_map<std::string, Known> known_;
  std::string key_;
  std::vector<uint64_t> args_;
  bool is_unfinished_ = false;
};

}  // namespace furrow::import::otf2
