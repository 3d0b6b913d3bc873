#include "record/launch/remote.h"

#include <fcntl.h>
#include <sys/file.h>

#include <chrono>
#include <memory>
#include <thread>

#include "base/error.h"
#include "record/collector/collector.h"
#include "trace/format/folder.h"

namespace furrow::launch {
namespace {

using namespace std::chrono_literals;

template <typename Done>
bool wait_until(std::chrono::milliseconds patience, Done done) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (; !done(); std::this_thread::sleep_for(1ms)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

std::unique_ptr<collector::SessionFolder> open_unless_ended(const LocalSession& session) {
  try {
    return std::make_unique<collector::SessionFolder>(session.found.path);
  } catch (const Error&) {
    if (std::error_code ignored; exists(session.found.path / ring::kControlFile, ignored)) throw;
    return nullptr;
  }
}

}  // namespace

std::vector<LocalSession> sessions_of(const std::vector<std::filesystem::path>& streams) {
  std::vector<LocalSession> sessions;
  for (collector::FoundSession& found : collector::find_sessions()) {
    const auto stream = std::ranges::find_if(streams, [&](const std::filesystem::path& path) {
      return (path.filename() == found.stream.filename() || trace::is_draft(found.stream)) &&
             found.wrote(path);
    });
    if (stream != streams.end()) sessions.push_back({std::move(found), *stream});
  }
  return sessions;
}

Answers ask(const std::vector<LocalSession>& sessions, Request request) {
  std::vector<std::unique_ptr<collector::SessionFolder>> folders;
  std::vector<uint32_t> tickets;
  for (const LocalSession& session : sessions) {
    auto folder = session.found.is_live ? open_unless_ended(session) : nullptr;
    if (!folder) continue;
    ring::Control& control = folders.emplace_back(std::move(folder))->control();
    if (request != Request::kFlush) {
      control.requests.pause =
          ring::switch_word((control.requests.pause >> 1) + 1, request == Request::kPause);
    }
    tickets.push_back(++control.requests.flushes_asked);
    control.collector_bell.ring();
  }

  Answers answers;
  wait_until(5s, [&] {
    answers = {};
    for (size_t at = 0; at < folders.size(); ++at) {
      const ring::Control& control = folders[at]->control();
      const bool has_answered =
          control.closed != 0 ||
          static_cast<int32_t>(control.requests.flushes_done - tickets[at]) >= 0;
      ++(has_answered ? answers.done : answers.silent);
      if (control.requests.is_full != 0) ++answers.full;
    }
    return answers.silent == 0;
  });
  return answers;
}

bool recover(const LocalSession& session) {
  const auto opened = open_unless_ended(session);
  if (!opened) return false;
  collector::SessionFolder& folder = *opened;
  // A process that has been killed takes a moment to let go of its memory.
  if (!wait_until(2s, [&] { return !folder.has_running_processes(); }))
    throw Error("its program is still running; end that first");
  const bool has_lock = folder.take_lock();
  if (folder.control().closed != 0) {
    folder.remove();  // whoever closed it may have been killed before this
    return false;
  }
  if (!has_lock) throw Error("it is still being recorded, or another command is recovering it");

  const File own = File::open(session.stream, O_RDONLY);
  flock(own.fd(), LOCK_EX | LOCK_NB);  // as its supervisor did
  unsetenv("DEBUGINFOD_URLS");
  trace::StreamWriter stream;
  collector::Collector collector(folder, stream, session.stream);
  stream.notice(Notice::kRecovered, 1);
  collector.finish_at_last_sign_of_life();
  if (stream.error() != 0) throw Error("cannot write it: {}", reason(stream.error()));
  folder.remove();
  return true;
}

}  // namespace furrow::launch
