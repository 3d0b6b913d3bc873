#include "output/report/html.h"

#include <fmt/format.h>
#include <furrow/version.h>

#include <cereal/external/base64.hpp>
#include <ranges>

#include "base/lists.h"
#include "base/text.h"
#include "base/units.h"
#include "output/render/formats.h"
#include "output/render/notices.h"
#include "output/report/box_writer.h"
#include "output/report/page.h"
#include "output/viewer_ids.h"

namespace furrow::report {
namespace {

constexpr size_t kMostNotices = 100;
constexpr size_t kLettersOfSentence = 1'000;
constexpr size_t kLettersOfThread = 48;

using output::JsonWriter;

void add_run(JsonWriter& json, const trace::Trace& trace, const analysis::Summary& summary) {
  const trace::Run& run = trace.run;
  json.add("command", shortened(shell_command(run.command), kLettersOfSentence));
  json.add("host", shortened(run.host, kLettersOfSentence));
  json.add("unix_time_ms", run.unix_time_ns / 1'000'000);
  json.add("outcome", output::ending_of(trace)).add("complete", trace.is_complete());
  json.add("filter", shortened(trace.filter.text, kLettersOfSentence));
  json.add("from_ns", page_time(trace, trace.period().from_ns));
  json.add("to_ns", page_time(trace, trace.period().to_ns));
  json.add("ranges", summary.range_count).add("marks", summary.mark_count);
  json.add("unfinished", summary.unfinished_count);
}

void list_notices(JsonWriter& json, const trace::Trace& trace, const Timeline& timeline) {
  const auto add = [&](Severity severity, std::string_view text) {
    json.item([&] {
      json.add("severity", output::name_of(severity));
      json.add("text", shortened(text, kLettersOfSentence));
    });
  };
  const auto notices = output::notices_on(trace, output::Subject::kTimestamps);
  for (const trace::NoticeEntry& notice : notices | std::views::take(kMostNotices)) {
    add(notice.severity, output::text_of(notice));
  }
  if (notices.size() > kMostNotices) {
    add(Severity::kWarning,
        fmt::format("`furrow summary` lists all {}", counted(notices.size(), "notice")));
  }
  if (timeline.threads_left_out != 0) {
    add(Severity::kInfo, fmt::format("the timeline leaves out the {} with the fewest events or the "
                                     "least work; --thread chooses others",
                                     counted(timeline.threads_left_out, "thread")));
  }
}

void add_threads(JsonWriter& json, const trace::Trace& trace, const Contents& contents) {
  const Timeline& timeline = contents.timeline;
  const output::ViewerIds ids(trace);
  json.add("threads", timeline.threads, [&](const trace::Thread* thread) {
    const trace::Process& process = *thread->process;
    const RowCounts rows(timeline, *thread);
    json.add("pid", process.pid).add("tid", thread->tid);
    json.add("name", shortened(thread->name, kLettersOfThread));
    json.add("process", shortened(process.name(), kLettersOfThread));
    json.add("process_id", ids.pid(process));
    json.add("depth_rows", rows.depths).add("span_rows", rows.lanes).add("mark_rows", rows.marks);
    json.add("state_rows", rows.states);
    if (thread->is_sampled && contents.profile.is_idle[thread->index]) json.add("idle", true);
    add_rank(json, process);
    if (!thread->is_device()) return;
    const std::string device = thread->device_name();
    const std::string track = thread->name.substr(std::min(thread->name.size(), device.size() + 2));
    json.add("on_device", [&] {
      json.add("device", shortened(device, kLettersOfThread));
      json.add("track", shortened(track, kLettersOfThread));
    });
  });
}

void list_frames(JsonWriter& json, const Flame& flame, const Names& names) {
  for (const Frame& frame : flame.frames) {
    const std::optional<size_t> number = names.number_of(frame.name);
    json.list([&] {
      json.item(frame.depth);
      number ? json.item(*number) : json.item(-1);
      json.item(frame.count);
      json.item(frame.total_ns);
    });
  }
}

// The `Overview` of page/src/data.ts.
std::string overview_json(const trace::Trace& trace, const Contents& contents, const Names& names,
                          Delivery delivery) {
  return safe_in_html(JsonWriter::text([&](JsonWriter& json) {
    json.add("version", FURROW_VERSION_STRING).add("served", delivery == Delivery::kServed);
    json.add("run", [&] { add_run(json, trace, contents.summary); });
    json.add_list("notices", [&] { list_notices(json, trace, contents.timeline); });
    json.add("diagnosis", [&] { add_diagnosis(json, trace, contents.diagnosis); });
    json.add("findings_about",
             list_of<std::string_view>(contents.diagnosis.findings, &analysis::Finding::about));
    add_threads(json, trace, contents);
    json.add_list("names", [&] {
      for (const std::string& name : names.listed()) json.item(output::RawJson{name});
    });
    json.add("all_names", names.names_of_ranges());
    json.add_list("flame", [&] { list_frames(json, contents.flame, names); });
    json.add("samples", contents.profile.samples == 0 ? nullptr : &contents.profile, add_profile);
    json.add("state_resolution_ns", contents.timeline.states.resolution_ns());
    json.add("undrawn", contents.timeline.undrawn);
    json.add("traffic", contents.traffic.bands == 0 ? nullptr : &contents.traffic,
             [&](const Traffic& traffic) { add_traffic(json, trace, traffic); });
  }));
}

std::string boxes_within(size_t most_bytes, const trace::Trace& trace, const Timeline& timeline,
                         const Names& names) {
  for (uint64_t resolution_ns = timeline.nested.resolution_ns();;
       resolution_ns = coarser(resolution_ns)) {
    const size_t room = resolution_ns == kCoarsestNs ? ~size_t{0} : most_bytes;
    BoxWriter writer(trace, timeline, names, {.resolution_ns = resolution_ns});
    for (size_t thread = 0; thread < timeline.threads.size() && writer.size() <= room; ++thread) {
      writer.add(thread, timeline.nested);
    }
    if (writer.size() <= room) return writer.bytes();
  }
}

}  // namespace

std::string page_html(const trace::Trace& trace, const Contents& contents, const Names& names,
                      Delivery delivery) {
  constexpr size_t kMostBoxBytes = 4'500'000;  // more would slow the page's start
  std::string_view rest = page_template();
  std::string html;
  // In one sweep, since the data may hold a placeholder too.
  const auto copy_up_to = [&](std::string_view placeholder) {
    const size_t at = rest.find(placeholder);
    html += rest.substr(0, at);
    rest.remove_prefix(at + placeholder.size());
  };
  copy_up_to("@OVERVIEW@");
  html += overview_json(trace, contents, names, delivery);
  copy_up_to("@BOXES@");
  const size_t room = kMostPageBytes - std::min(kMostPageBytes, html.size() + rest.size());
  const std::string boxes =
      boxes_within(std::min(room / 4 * 3, kMostBoxBytes), trace, contents.timeline, names);
  html += cereal::base64::encode(reinterpret_cast<const uint8_t*>(boxes.data()), boxes.size());
  return html += rest;
}

}  // namespace furrow::report
