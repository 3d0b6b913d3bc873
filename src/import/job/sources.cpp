#include "import/job/sources.h"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/lists.h"
#include "base/text.h"
#include "import/input.h"
#include "import/job/formats.h"
#include "trace/format/format.h"

namespace furrow::import {
namespace {

namespace fs = std::filesystem;

constexpr size_t kStartBytes = 64 << 10;

std::string read_block(Input& input) {
  std::string block(kStartBytes, '\0');
  block.resize(input.read(block));
  return block;
}

// PowerShell saves redirected output so.
bool is_utf16(std::string_view start) { return start.starts_with("\xff\xfe"); }

bool is_nsight_report(std::string_view start) { return start.starts_with("NVIDIA Tegra Profiler"); }

// For what an importer cannot read as it is: a pipe, UTF-16, or a packed database.
void make_plain_copy(Source& source, Input& input, std::string block, const UnnamedFile& copy) {
  const bool is_wide = is_utf16(block);
  std::u16string units;
  for (; !block.empty(); block = read_block(input)) {
    if (is_wide) {
      for (size_t at = 0; at + 1 < block.size(); at += 2)
        units += static_cast<char16_t>(static_cast<uint8_t>(block[at]) | block[at + 1] << 8);
      const bool ends_in_half = !units.empty() && (units.back() & 0xfc00) == 0xd800;
      block = utf8::utf16to8(std::u16string_view(units).substr(0, units.size() - ends_in_half));
      units.erase(0, units.size() - ends_in_half);
    }
    if (!copy.file().write(block)) throw Error("cannot write a temporary copy: {}", reason());
  }
  source.path = copy.path();
  source.is_cut = input.is_broken();
}

const Format* format_of(const fs::path& file, std::string_view start) {
  const auto* found = std::ranges::find_if(
      kFormats, [&](const Format* format) { return format->recognises(file, start); });
  return found == kFormats.end() ? nullptr : *found;
}

// Its format is null if it has none. Returns the file's start.
std::string identify(Source& source, Sources& all, const fs::path& scratch) try {
  Input input(source.name);
  std::string start = read_block(input);
  if (!fs::is_regular_file(source.name) || is_utf16(start) ||
      (input.is_packed() && start.starts_with("SQLite format 3"))) {
    make_plain_copy(source, input, start, all.copies.emplace_back(scratch));
    start = start_of(source.path, kStartBytes);
  }
  source.format = format_of(source.path, start);
  return start;
} catch (const std::exception& error) {
  throw Error("cannot read {}: {}", source.name.string(), error.what());
}

[[noreturn]] void refuse(const fs::path& file, std::string_view start) {
  const std::string name = file.string();
  if (start.empty()) throw Error("{} is empty; its recorder may not have finished", name);
  if (is_nsight_report(start) || file.extension() == ".nsys-rep" || file.extension() == ".qdrep") {
    throw Error(
        "{} is in Nsight Systems' private format; run `nsys export --type sqlite -o {} {}` "
        "and give that file",
        name, shell_word(fs::path(file).replace_extension(".sqlite").native()), shell_word(name));
  }
  if (file.extension() == trace::kStreamExtension)
    throw Error("{} is not a trace: it is a file, and a trace is the folder that holds it", name);
  const auto names = list_of<std::string_view>(kFormats, [](const Format* of) { return of->name; });
  throw Error(
      "{} is not a trace, which is the folder that `furrow record` made, nor of a format "
      "that Furrow imports: {}",
      name, fmt::join(names, "; "));
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().native().starts_with('.')) entries.push_back(entry.path());
  }
  std::ranges::sort(entries);
  return entries;
}

bool is_stream(const fs::path& file) { return file.extension() == trace::kStreamExtension; }
bool is_trace(const fs::path& folder) { return std::ranges::any_of(entries_of(folder), is_stream); }

// Of a file in a folder, where it is one among others that nobody has asked for.
bool may_be_source(const fs::path& file) try {
  if (!fs::is_regular_file(file)) return false;
  Input input(file);
  const std::string start = read_block(input);
  return is_utf16(start) || start.starts_with("SQLite format 3") ||
         format_of(file, start) != nullptr;
} catch (const std::exception&) {
  return false;
}

// Tools put their files up to two levels down, as rocprofv3 does by host. Only the highest count.
std::vector<fs::path> files_in(const fs::path& folder, int levels) {
  std::vector<fs::path> entries = entries_of(folder);
  if (std::ranges::any_of(entries, is_stream)) return {};
  if (std::ranges::any_of(entries, may_be_source)) return entries;
  if (levels == 0 || std::ranges::any_of(entries, is_trace)) return {};
  std::vector<fs::path> below;
  for (const fs::path& entry : entries) {
    std::ranges::copy(files_in(entry, levels - 1), std::back_inserter(below));
  }
  return below;
}

constexpr int kLevels = 2;

fs::path extension_of(const fs::path& file) {
  return (file.extension() == ".gz" ? file.stem() : file).extension();
}

void add_folder(const fs::path& folder, Sources& all, const fs::path& scratch) {
  if (is_trace(folder)) throw Error("{} is a trace already", folder.string());
  const std::vector<fs::path> files = files_in(folder, kLevels);
  std::set<fs::path> taken;
  std::set<fs::path> extensions;
  std::vector<fs::path> others;
  for (const fs::path& file : files) {
    if (file.extension() == ".gz" && taken.contains(fs::path(file).replace_extension())) continue;
    Source source{file, file};
    if (may_be_source(file)) identify(source, all, scratch);
    if (source.format == nullptr) {
      others.push_back(file);
      continue;
    }
    taken.insert(file);
    extensions.insert(extension_of(file));
    all.files.push_back(source);
  }
  if (taken.empty()) {
    for (const fs::path& file : entries_of(folder)) {
      if (file.extension() == ".nsys-rep") refuse(file, "-");
    }
    throw Error("{} has no file of a format that Furrow imports", folder.string());
  }
  std::ranges::copy_if(others, std::back_inserter(all.unreadable), [&](const fs::path& file) {
    return file.has_extension() && extensions.contains(extension_of(file));
  });
}

}  // namespace

UnnamedFile::UnnamedFile(const fs::path& folder) : file_(File::unnamed_in(folder)) {
  if (!file_) {
    throw Error("cannot make a temporary file in {}: {}; TMPDIR chooses that folder",
                folder.string(), reason());
  }
}

fs::path UnnamedFile::path() const { return fmt::format("/proc/self/fd/{}", file_.fd()); }

bool is_foreign(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) return fs::exists(path, ignored);
  const auto is_report = [](const fs::path& file) { return file.extension() == ".nsys-rep"; };
  return !is_trace(path) &&
         (!files_in(path, kLevels).empty() || std::ranges::any_of(entries_of(path), is_report));
}

bool is_one_job(const fs::path& path) {
  std::error_code ignored;
  return !fs::is_directory(path, ignored) || !files_in(path, 0).empty();
}

bool holds_traces(const fs::path& folder) {
  return std::ranges::any_of(entries_of(folder), is_trace);
}

Sources find_sources(const std::vector<fs::path>& paths, const fs::path& scratch) {
  Sources all;
  for (const fs::path& path : paths) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      add_folder(path, all, scratch);
      continue;
    }
    Source source{path, path};
    const std::string start = identify(source, all, scratch);
    if (source.format == nullptr) refuse(path, start);
    all.files.push_back(source);
  }

  // A file that is named twice must not count twice, and nor must one run in two formats.
  std::set<fs::path> seen;
  std::erase_if(all.files, [&](const Source& source) {
    std::error_code error;
    const fs::path real = fs::canonical(source.name, error);
    return !error && !seen.insert(real).second;
  });
  for (const Source& source : all.files) {
    if (source.format == all.files[0].format) continue;
    throw Error("{} is {} and {} is {}; name the files of one format", all.files[0].name.string(),
                all.files[0].format->name, source.name.string(), source.format->name);
  }
  return all;
}

}  // namespace furrow::import
