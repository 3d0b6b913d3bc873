#include "report/html.h"

#include <fmt/format.h>
#include <furrow/version.h>

#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "export/formats.h"
#include "export/notices.h"
#include "export/phrases.h"
#include "export/viewer_ids.h"
#include "report/box_writer.h"
#include "report/page.h"

namespace furrow::report {
namespace {

constexpr size_t kMostNotices = 100;
constexpr size_t kLettersOfSentence = 1'000;
constexpr size_t kLettersOfThread = 48;

std::string short_json(std::string_view text, size_t letters = kLettersOfSentence) {
  return json_string(shortened(text, letters));
}

std::string run_json(const trace::Trace& trace, const analysis::Summary& summary) {
  const trace::Run& run = trace.run;
  return fmt::format(
      R"({{"command":{},"host":{},"unix_time_ms":{},"outcome":{},"complete":{},"filter":{},)"
      R"("from_ns":{},"to_ns":{},"ranges":{},"marks":{},"unfinished":{}}})",
      short_json(shell_command(run.command)), short_json(run.host), run.unix_time_ns / 1'000'000,
      short_json(exporting::ending_of(run.outcome)), trace.is_complete(),
      short_json(trace.filter.text), page_time(trace, trace.period().from_ns),
      page_time(trace, trace.period().to_ns), summary.range_count, summary.mark_count,
      summary.unfinished_count);
}

std::vector<std::string> notices_json(const trace::Trace& trace, const Timeline& timeline) {
  std::vector<std::string> list;
  const auto add = [&](Severity severity, std::string_view text) {
    list.push_back(fmt::format(R"({{"severity":"{}","text":{}}})", exporting::name_of(severity),
                               short_json(text)));
  };
  const auto notices = exporting::notices_on(trace, exporting::Subject::kMoments);
  for (const trace::NoticeEntry& notice : notices | std::views::take(kMostNotices)) {
    add(notice.severity, exporting::text_of(notice));
  }
  if (notices.size() > kMostNotices) {
    add(Severity::kWarning,
        fmt::format("`furrow summary` lists all {}", counted(notices.size(), "notice")));
  }
  if (timeline.threads_left_out != 0) {
    add(Severity::kInfo,
        fmt::format(
            "the timeline leaves out the {} with the fewest events; --thread chooses others",
            counted(timeline.threads_left_out, "thread")));
  }
  return list;
}

std::vector<std::string> threads_json(const trace::Trace& trace, const Timeline& timeline) {
  const exporting::ViewerIds ids(trace);
  std::vector<std::string> list;
  for (const trace::Thread* thread : timeline.threads) {
    const RowCounts rows(timeline, *thread);
    const Rank rank = thread->process->rank;
    list.push_back(fmt::format(
        R"({{"pid":{},"tid":{},"name":{},"process":{},"process_id":{},"depth_rows":{},)"
        R"("span_rows":{},"mark_rows":{}{}{}}})",
        thread->process->pid, thread->tid, short_json(thread->name, kLettersOfThread),
        short_json(thread->process->name(), kLettersOfThread), ids.pid(*thread->process),
        rows.depths, rows.lanes, rows.marks, thread->is_device() ? R"(,"on_device":true)" : "",
        rank.is_known() ? fmt::format(R"(,"rank":{})", rank.number) : ""));
  }
  return list;
}

std::vector<std::string> frames_json(const Flame& flame, const Names& names) {
  std::vector<std::string> list;
  for (const Frame& frame : flame.frames) {
    const std::optional<size_t> number = names.number_of(frame.name);
    list.push_back(fmt::format("[{},{},{},{}]", frame.depth,
                               number ? fmt::to_string(*number) : "-1", frame.count,
                               frame.total_ns));
  }
  return list;
}

std::string overview_json(const trace::Trace& trace, const Contents& contents, const Names& names,
                          Delivery delivery) {
  return safe_in_html(fmt::format(
      R"({{"version":"{}","served":{},"run":{},"notices":[{}],"diagnosis":{},"threads":[{}],)"
      R"("names":[{}],"all_names":{},"flame":[{}],"undrawn":{},"traffic":{}}})",
      FURROW_VERSION_STRING, delivery == Delivery::kServed, run_json(trace, contents.summary),
      fmt::join(notices_json(trace, contents.timeline), ","),
      exporting::diagnosis_json(trace, contents.diagnosis),
      fmt::join(threads_json(trace, contents.timeline), ","), names.json(), names.names_of_ranges(),
      fmt::join(frames_json(contents.flame, names), ","), contents.timeline.undrawn,
      traffic_json(trace, contents.traffic)));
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

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    uint32_t bits = 0;
    for (size_t byte = 0; byte < group.size(); ++byte) {
      bits |= uint32_t{static_cast<uint8_t>(group[byte])} << (16 - 8 * byte);
    }
    for (size_t digit = 0; digit < 4; ++digit) {
      text += digit <= group.size() ? kDigits[bits >> (18 - 6 * digit) & 63] : '=';
    }
  }
  return text;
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
  html +=
      base64(boxes_within(std::min(room / 4 * 3, kMostBoxBytes), trace, contents.timeline, names));
  return html += rest;
}

}  // namespace furrow::report
