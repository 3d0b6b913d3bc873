// What can be done to a recording from outside, on the machine where it runs or ran.
#pragma once

#include <filesystem>
#include <vector>

#include "record/collector/session_folder.h"

namespace furrow::launch {

struct LocalSession {
  collector::FoundSession found;
  std::filesystem::path stream;  // where it is now
};

// Those on this machine that wrote one of these streams.
std::vector<LocalSession> sessions_of(const std::vector<std::filesystem::path>& streams);

enum class Request : uint8_t { kFlush, kPause, kResume };

struct Answers {
  size_t done = 0;
  size_t silent = 0;  // their collectors are stopped, or stuck on their disks
  size_t full = 0;    // by --max-size
};

// Asks those that are live. One that has answered has all its events until then in its stream.
Answers ask(const std::vector<LocalSession>& sessions, Request request);

// Completes the stream of one that is not live, and removes the session. Throws an Error if it
// cannot, and the session then stays. Returns false if another process has ended the session.
bool recover(const LocalSession& session);

}  // namespace furrow::launch
