// Built in place of the rest of this folder where there is no libotf2.
#include "base/error.h"
#include "output/export/formats.h"

namespace furrow::output {

std::string otf2_library() {
  throw Error(
      "this Furrow was built without libotf2; install version 3 of it (Debian: "
      "libopen-trace-format2-dev) and build again");
}

void write_otf2(cluster::RankGroup& /*writers*/, trace::Trace& /*trace*/,
                const std::filesystem::path& /*destination*/, const trace::Progress& /*progress*/) {
  otf2_library();
}

}  // namespace furrow::output
