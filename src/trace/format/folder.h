// A trace is a folder of stream files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file.h"

namespace furrow::trace {

// The folder has something else in it.
struct FolderTaken : Error {
  using Error::Error;
};

// In order of name. Throws an Error that says why if `folder` is no trace.
std::vector<std::filesystem::path> list_streams(const std::filesystem::path& folder);

// A stream whose program is yet to start. An earlier trace in its folder is still whole.
struct NewStream {
  // Once the program runs. Any process may call it, and again. Throws an Error.
  void replace_earlier() const;
  // If the program does not start.
  void abandon();

  uint64_t job = 0;  // of a rank
  std::filesystem::path path{};
  File file{};  // empty and locked

  std::filesystem::path draft{};                 // its name until then, if not `path`
  std::vector<std::filesystem::path> earlier{};  // the files that a draft replaces
};

// Makes `folder` a new trace with one stream, which `has_parts` if it may go on in parts. An
// earlier trace is to be replaced only if `force`; nothing else ever is. The stream gets its
// permissions.
NewStream begin_trace(const std::filesystem::path& folder, bool force, bool has_parts);

// The same, but an earlier trace is replaced at once.
File create_trace(const std::filesystem::path& folder, bool force);

bool holds_only_a_trace(const std::filesystem::path& folder);
bool is_draft(const std::filesystem::path& file);

// As `begin_trace`, for each rank of a job by itself: none waits for another. `launch` is a number
// that they all have. With no rank, it only makes sure that the folder is this job's.
NewStream create_rank_stream(const std::filesystem::path& folder, uint64_t launch,
                             std::optional<uint32_t> rank, bool force);

// Adds a stream to the trace that a supervisor outside the job has begun. A rank may come again,
// from a later command.
NewStream add_rank_stream(const std::filesystem::path& folder, uint64_t job, uint32_t rank);

// The files of a job have its number in their names.
bool is_named_for(const std::filesystem::path& file, uint64_t job);

// Files of Furrow's beside the streams, which go when those are replaced.
std::filesystem::path side_file(const std::filesystem::path& folder, std::string_view name,
                                uint64_t job);
std::filesystem::path side_file(const std::filesystem::path& folder, std::string_view name);
// All of a small file, or nothing.
std::string read_side_file(const std::filesystem::path& path);
// Nobody sees it half written. False on failure, with errno set.
bool replace_side_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace furrow::trace
