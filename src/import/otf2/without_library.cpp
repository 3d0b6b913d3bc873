// Built in place of the reader where there is no libotf2.
#include "base/error.h"
#include "import/otf2/otf2.h"

namespace furrow::import::otf2 {

void read_archive(const std::filesystem::path& /*anchor*/, Recording& /*recording*/) {
  throw Error(
      "it is OTF2, and this Furrow was built without libotf2; install version 3 of it (Debian: "
      "libopen-trace-format2-dev) and build again");
}

}  // namespace furrow::import::otf2
