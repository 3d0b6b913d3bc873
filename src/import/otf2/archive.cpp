#include "import/otf2/archive.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <optional>
#include <vector>

#include "base/error.h"
#include "import/otf2/decoder.h"

namespace furrow::import::otf2 {
namespace {

// Whatever it does, it prints nothing, leaves no core, and runs none of its parent's handlers.
void confine_child() {
  constexpr rlim_t kMostMoreBytes = 512 << 20;
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  rlim_t pages = 0;
  if (std::ifstream("/proc/self/statm") >> pages) {
    const rlim_t bytes = pages * static_cast<rlim_t>(getpagesize()) + kMostMoreBytes;
    const rlimit limit{bytes, bytes};
    setrlimit(RLIMIT_AS, &limit);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_DUMPABLE, 0);
  const File nowhere = File::open("/dev/null", O_WRONLY);
  for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) dup2(nowhere.fd(), fd);
}

class Child {
 public:
  explicit Child(const std::function<void(const File& pipe)>& work) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: {}", reason());
    pipe_ = File(ends[0]);
    const File output(ends[1]);
    pid_ = fork();
    if (pid_ < 0) throw Error("cannot start a process to read it: {}", reason());
    if (pid_ != 0) return;
    try {
      confine_child();
      work(output);
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    kill(pid_, SIGKILL);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  // Gives one file's records, with its kEnd. False if the child has died in it.
  bool read_file(const Archive::Visitor& visit) {
    while (const std::optional<Record> record = next()) {
      if (record->kind == Kind::kFailure) throw Error("{}", record->text);
      visit(*record);
      if (record->kind == Kind::kEnd) return true;
    }
    static_assert(Ending{} == Ending::kCut);
    visit({Kind::kEnd});
    return false;
  }

 private:
  std::optional<Record> next() {
    constexpr uint32_t kMostParts = 16 << 20;  // the bytes of OTF2's largest chunk
    RecordHeader header{};
    if (!take(&header, sizeof header) ||
        std::max({header.fields, header.attributes, header.text_bytes}) > kMostParts)
      return std::nullopt;
    fields_.resize(header.fields);
    attributes_.resize(header.attributes);
    text_.resize(header.text_bytes);
    if (!take(fields_.data(), std::span(fields_).size_bytes()) ||
        !take(attributes_.data(), std::span(attributes_).size_bytes()) ||
        !take(text_.data(), text_.size()))
      return std::nullopt;
    return Record{header.kind, header.ticks, fields_, attributes_, text_};
  }

  bool take(void* room, size_t bytes) {
    for (auto* to = static_cast<char*>(room); bytes != 0;) {
      while (unread_.empty()) {
        const ssize_t got = read(pipe_.fd(), buffer_.data(), buffer_.size());
        if (got == 0 || (got < 0 && errno != EINTR)) return false;
        if (got > 0) unread_ = {buffer_.data(), static_cast<size_t>(got)};
      }
      const size_t part = unread_.copy(to, bytes);
      unread_.remove_prefix(part);
      to += part;
      bytes -= part;
    }
    return true;
  }

  pid_t pid_ = 0;
  File pipe_;
  std::vector<char> buffer_ = std::vector<char>(64 << 10);
  std::string_view unread_;
  std::vector<uint64_t> fields_;
  std::vector<Attribute> attributes_;
  std::string text_;
};

}  // namespace

Archive::Archive(const std::filesystem::path& anchor) {
  // A link to the anchor alone stands for the archive that it points into.
  std::error_code error;
  anchor_ = anchor;
  if (!exists(definitions_file(), error) && is_symlink(anchor, error))
    anchor_ = canonical(anchor, error);
  if (anchor_.extension() != ".otf2") {
    throw Error(
        "an archive's anchor must be a plain file named NAME.otf2, beside NAME.def and the folder "
        "NAME");
  }
  if (!is_regular_file(definitions_file(), error)) {
    throw Error("{} is missing; an archive is that file, the anchor and the folder of their name",
                definitions_file().string());
  }
}

void Archive::read_definitions(const Visitor& visit) {
  Child child([this](const File& pipe) { decode_definitions(anchor_, pipe); });
  child.read_file([&](const Record& record) {
    if (record.kind == Kind::kCreator) creator_ = record.text;
    visit(record);
  });
}

std::string Archive::events_name(uint64_t location) const {
  return file_of(anchor_.filename(), location, ".evt");
}

// A writer may do without locations' own definitions. If it has any, a missing file is a loss.
bool Archive::has_mappings(std::span<const uint64_t> locations) const {
  constexpr uintmax_t kEmptyBytes = 20;
  return creator_.starts_with("Score-P") || std::ranges::any_of(locations, [this](uint64_t each) {
           std::error_code error;
           return file_size(file_of(anchor_, each, ".def"), error) > kEmptyBytes && !error;
         });
}

void Archive::read_events(std::span<const uint64_t> locations, const Visitor& visit) const {
  const bool needs_mappings = has_mappings(locations);
  while (!locations.empty()) {
    Child child([&](const File& pipe) {
      for (const uint64_t each : locations) decode_events(anchor_, each, needs_mappings, pipe);
    });
    for (bool is_alive = true; is_alive && !locations.empty(); locations = locations.subspan(1))
      is_alive = child.read_file(visit);
  }
}

}  // namespace furrow::import::otf2
