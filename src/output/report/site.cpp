#include "output/report/site.h"

#include <event2/http.h>

#include "output/report/html.h"
#include "output/report/zoom.h"

namespace furrow::report {

Site::Site(trace::Trace& trace, const trace::Progress& progress, const TimelineOptions& timeline)
    : trace_(trace),
      contents_(read_contents(trace, timeline, progress)),
      names_(trace, contents_),
      html_(page_html(trace, contents_, names_, Delivery::kServed)) {}

Reply Site::operator()(std::string_view path, std::string_view query) const {
  if (path.empty()) return {HTTP_OK, html_, "text/html; charset=utf-8"};
  if (path != "boxes") return {HTTP_NOTFOUND, "There is only the page, and its boxes.\n"};
  Zoom zoom;
  try {
    zoom = parse_zoom(query, contents_.timeline.threads.size());
  } catch (const Error& error) {
    return {HTTP_BADREQUEST, error.what()};
  }
  return {HTTP_OK, boxes_of(zoom, trace_, contents_.timeline, names_), "application/octet-stream"};
}

}  // namespace furrow::report
