#include "trace/format/folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "base/permissions.h"
#include "base/random.h"
#include "trace/format/format.h"
#include "trace/format/stream_file.h"

namespace furrow::trace {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSidePrefix = ".furrow-";

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw Error("cannot read {}: {}", folder.string(), error.message());
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : entries) {
    const bool is_disguised =
        entry.path().extension() == kStreamExtension && !entry.is_regular_file(error);
    if (!is_disguised) paths.push_back(entry.path());
  }
  std::ranges::sort(paths, {}, &fs::path::native);
  return paths;
}

bool is_stream(const fs::path& path) { return path.extension() == kStreamExtension; }
bool is_side_file(const fs::path& path) {
  return path.filename().native().starts_with(kSidePrefix);
}

fs::path outer_stream(const fs::path& folder, int number = 0) {
  return folder / fmt::format("{}{}", number, kStreamExtension);
}
fs::path draft_file(const fs::path& folder) { return side_file(folder, "draft"); }
// It has the permissions that the job's streams get.
fs::path claim_file(const fs::path& folder) { return side_file(folder, "job"); }
// While this is there, so is the trace that the job is to replace.
fs::path replacing_file(const fs::path& folder, uint64_t job) {
  return side_file(folder, "replacing", job);
}

fs::path first_stream_among(const std::vector<fs::path>& files) {
  const auto found = std::ranges::find_if(files, is_stream);
  return found == files.end() ? fs::path() : *found;
}

std::string mark_of(uint64_t job) { return fmt::format("{:016x}", job); }

// A stream that was cut short counts too.
bool starts_as_stream(const File& file) {
  const auto expected = StreamHeader{}.magic;
  auto found = expected;
  static_cast<void>(file.read_at(0, found));
  return found == expected;
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::exists(folder, error) && !fs::is_directory(folder, error)) {
    throw FolderTaken("{} is a file, and a trace is a folder; choose another name with -o",
                      folder.string());
  }
  fs::create_directories(folder, error);
  if (std::error_code ignored; error && !fs::is_directory(folder, ignored)) {
    throw Error("cannot create {}: {}; choose another folder with -o", folder.string(),
                error.message());
  }
}

[[noreturn]] void cannot_write_in(const fs::path& folder) {
  throw Error("cannot write in {}: {}; choose another folder with -o", folder.string(), reason());
}

// Not open if it exists.
File create_new(const fs::path& path, const fs::path& model) {
  File file = create_like(model, path, O_EXCL);
  if (!file && errno != EEXIST) cannot_write_in(path.parent_path());
  return file;
}

File create_stream(const fs::path& path, const fs::path& model) {
  File stream = create_new(path, model);
  // A courtesy, which some cluster file systems refuse.
  if (stream) flock(stream.fd(), LOCK_EX | LOCK_NB);
  return stream;
}

[[noreturn]] void still_recording(const fs::path& folder) {
  throw FolderTaken("another run is still recording into {}; choose another folder with -o",
                    folder.string());
}

[[noreturn]] void already_holds_trace(const fs::path& folder) {
  throw FolderTaken("{} already holds a trace; choose another folder with -o, or add --force",
                    folder.string());
}

// Throws unless the files are a trace that may be replaced, or there are none.
void check_replaceable(const fs::path& folder, const std::vector<fs::path>& files, bool force) {
  if (files.empty()) return;
  bool is_trace = std::ranges::any_of(
      files, [](const fs::path& file) { return is_stream(file) || is_side_file(file); });
  for (const fs::path& path : files) {
    if (!is_stream(path) && !is_draft(path)) continue;
    const File file = File::open(path, O_RDONLY);
    is_trace = is_trace && starts_as_stream(file);
    if (file.is_locked_elsewhere()) still_recording(folder);
  }
  if (!is_trace) {
    throw FolderTaken("{} is not empty and is not a trace; choose another folder with -o",
                      folder.string());
  }
  if (!force) already_holds_trace(folder);
}

void remove_own_among(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    if (!is_stream(file) && !is_side_file(file)) continue;
    std::error_code error;
    if (is_stream(file)) fs::remove_all(parts_folder(file), error);
    if (error || (!fs::remove(file, error) && error)) {
      throw Error("cannot replace {}: {}", file.string(), error.message());
    }
  }
}

bool replace_like(const fs::path& model, const fs::path& path, std::string_view bytes) {
  const std::string draft = fmt::format("{}.{:x}", path.string(), random_number());
  const bool is_written = create_like(model, draft, O_EXCL).write(bytes);
  if (is_written && rename(draft.c_str(), path.c_str()) == 0) return true;
  const int error = errno;
  unlink(draft.c_str());
  errno = error;
  return false;
}

// Whose folder it is. Ranks that find their own launch here need not look at anything else, so
// thousands of them do not each list thousands of files.
struct Claim {
  uint64_t launch = 0;
  uint64_t job = 0;  // differs once a launcher has given two jobs the same identity

  bool operator==(const Claim&) const = default;
};

std::optional<Claim> read_claim(const fs::path& folder) {
  constexpr int kTries = 200;
  for (int tries = 0; tries < kTries; ++tries) {
    const File file = File::open(claim_file(folder), O_RDONLY);
    if (!file) return std::nullopt;
    Claim claim;
    if (file.read_at(0, room_of(claim)) == sizeof claim) return claim;
    usleep(10'000);  // its maker is about to write it
  }
  return Claim{};
}

// Does nothing if another rank, of any job, was quicker.
void take_folder(const fs::path& folder, const std::optional<Claim>& earlier, Claim claim,
                 bool force) {
  std::vector<fs::path> others = list_folder(folder);
  std::erase_if(others, [&](const fs::path& file) {
    // With no claim, streams of this name were copied here.
    return (earlier && is_named_for(file, claim.job)) ||
           file.native().starts_with(claim_file(folder).native());
  });
  if (earlier) others.push_back(claim_file(folder));
  try {
    check_replaceable(folder, others, force);
  } catch (const FolderTaken&) {
    if (read_claim(folder) == earlier) throw;
  }
  if (read_claim(folder) != earlier) return;
  const fs::path model = first_stream_among(others);
  if (!others.empty()) create_new(replacing_file(folder, claim.job), model);
  if (earlier) {
    if (!replace_like(model, claim_file(folder), bytes_of(claim))) cannot_write_in(folder);
  } else if (const File file = create_new(claim_file(folder), model)) {
    if (!file.write(bytes_of(claim))) cannot_write_in(folder);
  }
}

fs::path rank_stream(const fs::path& folder, uint64_t job, uint32_t rank, int turn = 1) {
  return folder / fmt::format("rank-{:06}.{}{}{}", rank, mark_of(job),
                              turn == 1 ? "" : fmt::format(".{}", turn), kStreamExtension);
}

// Whether parts under the stream's name are those of the trace that it replaces.
bool has_earlier_parts(const NewStream& stream) {
  return std::ranges::count(stream.earlier, parts_folder(stream.path)) != 0;
}

}  // namespace

std::vector<fs::path> list_streams(const fs::path& folder) {
  if (std::error_code error; fs::is_regular_file(folder, error)) {
    throw Error(
        "{} is not a trace: it is a file, and a trace is the folder that `furrow record` made",
        folder.string());
  }
  std::vector<fs::path> streams = list_folder(folder);
  std::erase_if(streams, std::not_fn(is_stream));
  if (streams.empty()) {
    throw Error(
        "{} is not a trace: it has no {} file; give the folder that `furrow record` made, or "
        "another tool's file",
        folder.string(), kStreamExtension);
  }
  return streams;
}

void NewStream::replace_earlier() const {
  const fs::path folder = path.parent_path();
  if (!draft.empty()) {
    if (std::error_code ignored; has_earlier_parts(*this))
      fs::remove_all(parts_folder(path), ignored);
    if (rename(draft.c_str(), path.c_str()) == 0) return remove_own_among(earlier);
    if (errno != ENOENT)
      throw Error("cannot replace {}: {}; the new stream is {}", path.string(), reason(),
                  draft.string());
  } else if (unlink(replacing_file(folder, job).c_str()) == 0) {  // for the first rank to run
    std::vector<fs::path> others = list_folder(folder);
    std::erase_if(others, [&](const fs::path& other) {
      return is_named_for(other, job) || other.native().starts_with(claim_file(folder).native());
    });
    remove_own_among(others);
  }
}

void NewStream::abandon() {
  if (path.empty()) return;
  std::error_code ignored;
  fs::remove(draft.empty() ? path : draft, ignored);
  if (!has_earlier_parts(*this)) fs::remove_all(parts_folder(path), ignored);
  file = File();
  if (job == 0) rmdir(path.parent_path().c_str());  // other ranks may be about to use it
}

NewStream begin_trace(const fs::path& folder, bool force, bool has_parts) {
  make_folder(folder);
  NewStream stream{.path = outer_stream(folder), .earlier = list_folder(folder)};
  check_replaceable(folder, stream.earlier, force);
  std::error_code ignored;
  if (!stream.earlier.empty()) {
    stream.draft = draft_file(folder);
    if (std::erase(stream.earlier, stream.draft) != 0) fs::remove(stream.draft, ignored);
    // Parts go by their stream's name, and are written before the earlier trace is gone.
    for (int number = 1; has_parts && fs::exists(stream.path, ignored); ++number)
      stream.path = outer_stream(folder, number);
  }
  // A fixed name, so that only one of two racing runs gets it.
  stream.file = create_stream(stream.draft.empty() ? stream.path : stream.draft,
                              first_stream_among(stream.earlier));
  if (!stream.file) still_recording(folder);
  if (!stream.draft.empty()) {
    try {  // the other may have given its draft its name by now
      std::vector<fs::path> files = list_folder(folder);
      std::erase(files, stream.draft);
      check_replaceable(folder, files, force);
    } catch (const Error&) {
      fs::remove(stream.draft, ignored);
      throw;
    }
  }
  std::erase(stream.earlier, stream.path);
  if (!fs::exists(stream.path, ignored) &&
      std::erase(stream.earlier, parts_folder(stream.path)) != 0)
    fs::remove_all(parts_folder(stream.path), ignored);  // of a draft that was killed
  return stream;
}

File create_trace(const fs::path& folder, bool force) {
  NewStream stream = begin_trace(folder, force, false);
  stream.replace_earlier();
  return std::move(stream.file);
}

bool holds_only_a_trace(const fs::path& folder) {
  return std::ranges::all_of(list_folder(folder), [](const fs::path& each) {
    return is_stream(each) || is_side_file(each) ||
           each == parts_folder(fs::path(each).replace_extension());
  });
}

bool is_draft(const fs::path& file) { return file.filename() == draft_file({}); }

NewStream create_rank_stream(const fs::path& folder, uint64_t launch, std::optional<uint32_t> rank,
                             bool force) {
  make_folder(folder);
  constexpr int kRounds = 100;
  for (int round = 0; round < kRounds; ++round) {
    if (round > 2) usleep(50'000);  // a file system that caches names may be behind
    const std::optional<Claim> claim = read_claim(folder);
    if (!claim || claim->launch != launch) {
      take_folder(folder, claim, {launch, launch}, force);
      continue;
    }
    if (!force && access(replacing_file(folder, claim->job).c_str(), F_OK) == 0)
      already_holds_trace(folder);
    if (!rank) return {claim->job};
    const fs::path path = rank_stream(folder, claim->job, *rank);
    File file = create_stream(path, claim_file(folder));
    if (!file) {  // this rank has been here before, so the launcher has used its identity twice
      take_folder(folder, claim, {launch, checksum(bytes_of(claim->job))}, force);
    } else if (read_claim(folder) == claim) {
      return {claim->job, path, std::move(file)};
    } else {
      unlink(path.c_str());
    }
  }
  still_recording(folder);
}

NewStream add_rank_stream(const fs::path& folder, uint64_t job, uint32_t rank) {
  make_folder(folder);
  fs::path model;  // the outer supervisor's stream
  for (const fs::path& outer :
       {draft_file(folder), outer_stream(folder), outer_stream(folder, 1)}) {
    if (access(outer.c_str(), F_OK) == 0) model = outer;
  }
  for (int turn = 1;; ++turn) {
    const fs::path path = rank_stream(folder, job, rank, turn);
    if (File file = create_stream(path, model)) return {job, path, std::move(file)};
  }
}

bool is_named_for(const fs::path& file, uint64_t job) {
  return file.filename().native().find(mark_of(job)) != std::string::npos;
}

fs::path side_file(const fs::path& folder, std::string_view name, uint64_t job) {
  return side_file(folder, fmt::format("{}.{}", name, mark_of(job)));
}

fs::path side_file(const fs::path& folder, std::string_view name) {
  return folder / fmt::format("{}{}", kSidePrefix, name);
}

std::string read_side_file(const fs::path& path) {
  constexpr uint64_t kMostBytes = 64 << 20;
  return start_of(path, kMostBytes);
}

bool replace_side_file(const fs::path& path, std::string_view bytes) {
  return replace_like(path, path, bytes);
}

}  // namespace furrow::trace
