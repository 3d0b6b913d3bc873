#include "fuzz/parsers.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/file.h"

namespace furrow::fuzz {

namespace fs = std::filesystem;

void require(bool holds, std::source_location where) {
  if (holds) return;
  std::fprintf(stderr, "%s:%u: this does not hold\n", where.file_name(), where.line());
  std::abort();
}

fs::path fresh_folder(std::string_view name) {
  static const struct Root {
    Root() { require(mkdtemp(path.data()) != nullptr); }
    ~Root() { fs::remove_all(path); }
    std::string path = fs::temp_directory_path() / "furrow-fuzz-XXXXXX";
  } root;
  fs::path folder = fs::path(root.path) / name;
  fs::remove_all(folder);
  fs::create_directory(folder);
  return folder;
}

std::string contents_of(const fs::path& file) {
  const File opened = File::open(file, O_RDONLY);
  std::string bytes(opened.size(), '\0');
  require(opened && opened.read_at(0, bytes) == bytes.size());
  return bytes;
}

void write_file(const fs::path& file, std::string_view bytes) {
  const File opened = File::open(file, O_WRONLY | O_CREAT | O_TRUNC);
  require(opened && opened.write(bytes));
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files(fs::directory_iterator(folder), {});
  std::ranges::sort(files);
  return files;
}

uint8_t take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<uint8_t>(input[0]);
  input.remove_prefix(1);
  return byte;
}

std::vector<std::string> lines_in(std::string_view input) {
  std::vector<std::string> lines;
  while (!input.empty()) {
    const std::string_view line = input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(input.size(), line.size() + 1));
    lines.emplace_back(line.substr(0, line.find('\0')));  // as in an argument of a command
  }
  return lines;
}

}  // namespace furrow::fuzz
