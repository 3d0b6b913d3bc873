#include "output/export/in_parts.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"

namespace furrow::output {
namespace {

namespace fs = std::filesystem;

// A network file system sends what it has cached, and tells of failure, when a descriptor closes.
bool send_cached(const File& file) { return close(dup(file.fd())) == 0; }

// From the end, so that the part can give back its room as it goes. False on failure.
bool move_into(const File& whole, uint64_t offset, const File& part) {
  constexpr uint64_t kPieceBytes = 4 << 20;
  uint64_t left = part.size();
  if (left == 0) return true;
  // Without a lock, NFS may write whole pages, over the ends of the neighbours' parts.
  struct flock range{};
  range.l_type = F_WRLCK;
  range.l_start = static_cast<off_t>(offset);
  range.l_len = static_cast<off_t>(left);
  fcntl(whole.fd(), F_SETLK, &range);

  std::string piece;
  while (left != 0) {
    piece.resize((left - 1) % kPieceBytes + 1);
    left -= piece.size();
    if (part.read_at(left, piece) != piece.size() ||
        ftruncate(part.fd(), static_cast<off_t>(left)) != 0 ||
        lseek(whole.fd(), static_cast<off_t>(offset + left), SEEK_SET) < 0 || !whole.write(piece)) {
      return false;
    }
  }
  return send_cached(whole);
}

uint64_t bytes_before(cluster::RankGroup& writers, uint64_t own) {
  const std::vector<std::string> sizes = writers.all_gather(std::to_string(own));
  uint64_t before = 0;
  for (size_t rank = 0; rank < writers.rank(); ++rank) before += std::stoull(sizes[rank]);
  return before;
}

}  // namespace

fs::path find_staged(cluster::RankGroup& writers, const std::optional<Staged>& staged,
                     const fs::path& destination) {
  fs::path path = writers.broadcast(staged ? absolute(staged->path()).string() : "");
  if (std::error_code ignored; !fs::exists(path, ignored)) {
    throw Error("rank {} does not find {}; name a place on a file system that all nodes share",
                writers.rank(), destination.string());
  }
  return path;
}

void write_in_parts(cluster::RankGroup& writers, trace::Trace& trace, const fs::path& destination,
                    WritePart write, bool is_binary, const trace::Progress& progress) {
  if (writers.size() == 1) {
    Output output(destination, trace);
    if (is_binary && output.is_terminal())
      throw Error("this format is binary, and the output is a terminal; name a file with -o");
    write(writers, trace, output, progress);
    output.commit();
    return;
  }

  const auto check = [&](bool has_worked) {
    if (!has_worked) throw Error("cannot write {}: {}", destination.string(), reason());
  };
  std::optional<Staged> staged;
  if (writers.is_first()) staged.emplace(destination, trace);
  const fs::path path = find_staged(writers, staged, destination);
  const File whole = File::open(path, O_WRONLY);
  check(bool(whole));
  // A part's place is known only once all are written, so it waits in a file of its own.
  const File scratch = writers.is_first() ? File() : File::unnamed_in(path.parent_path());
  const File& part = writers.is_first() ? whole : scratch;
  check(bool(part));
  writers.meet();

  Output output(part.fd(), destination.string());
  write(writers, trace, output, progress);
  output.commit();
  check(send_cached(part));
  const uint64_t offset = bytes_before(writers, part.size());
  if (!writers.is_first()) check(move_into(whole, offset, part));
  writers.meet();
  if (staged) staged->commit();
}

}  // namespace furrow::output
