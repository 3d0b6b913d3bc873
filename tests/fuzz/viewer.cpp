// An input is a request's Host header and its target, on two lines. HTTP's framing is libevent's.

#include <event2/http.h>

#include "fuzz/parsers.h"
#include "fuzz/sample_job.h"
#include "output/report/site.h"

namespace furrow::fuzz {
namespace {

// With so few boxes, most zooms read the trace again.
const report::Site& sample_site() {
  static trace::Trace trace = [] {
    const std::filesystem::path folder = fresh_folder("viewed");
    write_sample_job(folder, 8);
    return trace::Trace(folder);
  }();
  static const report::Site site(trace, {}, {.boxes = 64});
  return site;
}

}  // namespace

void parse_request(std::string_view input) {
  constexpr std::string_view kRoot = "/token/";
  std::vector<std::string> lines = lines_in(input);
  lines.resize(2);
  const std::unique_ptr<evhttp_uri, void (*)(evhttp_uri*)> uri(
      evhttp_uri_parse_with_flags(lines[1].c_str(), EVHTTP_URI_NONCONFORMANT), evhttp_uri_free);
  if (!uri) return;
  const report::Reply reply =
      report::Server::reply_to(lines[0].c_str(), uri.get(), kRoot, std::cref(sample_site()));
  require(reply.status != HTTP_OK || lines[1].find(kRoot) != std::string::npos);
}

Seeds request_seeds() {
  return {"localhost:8000\n/token/",
          "127.0.0.1\n/token/boxes?from=0&to=100000000&pixels=1200&threads=0,1,2,3,4,5",
          "[::1]:9\n/token/boxes?from=20000000&to=21000000&pixels=32768&threads=0%2C3",
          "LOCALHOST\n/token/boxes?threads=&pixels=1&to=9007199254740991&from=5",
          "localhost\n/other/../token/favicon.ico#top",
          "site.invalid\n/token/"};
}

}  // namespace furrow::fuzz
