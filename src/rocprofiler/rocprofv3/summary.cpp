#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/lists.h"
#include "base/text.h"
#include "output/output.h"
#include "rocprofiler/rocprofv3/messages.h"
#include "rocprofiler/rocprofv3/writers.h"

namespace furrow::rocprofv3 {
namespace {

// One line, and one cell.
std::string cell_of(std::string_view name) { return replaced(printable(name), "|", "\\x7c"); }

class SummaryWriter {
 public:
  SummaryWriter(const Job& job, const Statistics& statistics, std::string_view indent,
                output::Output& output)
      : job_(job),
        statistics_(statistics),
        unit_(job.choices.text("summary-units", "nsec")),
        unit_ns_(nanoseconds_per(unit_)),
        indent_(indent),
        output_(output) {}

  void write_all() {
    std::vector<Table> used;
    for (const TableSpec& spec : kTables) {
      if (statistics_[spec.table].total.count != 0) used.push_back(spec.table);
    }
    if (job_.choices.is_on("summary-per-domain")) {
      for (const Table table : used) write_group({table});
    }
    for (size_t at = 0; at < job_.summary_groups.size(); ++at) {
      std::vector<Table> group = used;
      std::erase_if(group, [&](Table table) {
        return !std::regex_match(std::string(spec_of(table).title), job_.summary_groups[at]);
      });
      if (group.empty()) {
        warn(fmt::format("the summary group '{}' matches no domain that has records",
                         job_.choices.list("summary-groups")[at]));
      } else {
        write_group(group);
      }
    }
    if (job_.choices.is_on("summary")) write_table("SUMMARY", used);
    output_.commit();
  }

 private:
  void write_group(const std::vector<Table>& tables) {
    const auto titles =
        list_of<std::string_view>(tables, [](Table table) { return spec_of(table).title; });
    write_table(fmt::format("{} SUMMARY", fmt::join(titles, " + ")), tables);
  }

  void write_table(std::string_view title, const std::vector<Table>& tables) {
    // As upstream, a name that several domains use is one row, under the first of them.
    std::map<std::string_view, Durations> merged;
    std::vector<Ranked> rows;
    for (const Table table : tables) {
      for (const auto& [name, durations] : statistics_[table].by_name) {
        const auto [entry, is_new] = merged.try_emplace(name);
        entry->second.add(durations);
        if (is_new) rows.push_back({name, table, &entry->second});
      }
    }
    rows = ranked(std::move(rows));
    widths_ = {40, 12, 15, 15, 15, 13, 15, 15, 15};
    for (const Ranked& row : rows) {
      widths_[0] = std::max(widths_[0], cell_of(row.name).size());
      widths_[1] = std::max(widths_[1], spec_of(row.table).title.size());
    }
    const auto timed = [this](std::string_view heading) {
      return fmt::format("{} ({})", heading, unit_);
    };
    output_.buffer() += fmt::format("\n{}ROCPROFV3 {}:\n\n", indent_, title);
    write_line({"NAME", "DOMAIN", "CALLS", timed("DURATION"), timed("AVERAGE"), "PERCENT (INC)",
                timed("MIN"), timed("MAX"), "STDDEV"},
               "| {:^{}} ", "| {:^{}} ");
    write_line({}, "|-{:-^{}}-", "|-{:-^{}}-");
    for (const Ranked& row : rows) {
      const Durations& durations = *row.durations;
      write_line({cell_of(row.name), std::string(spec_of(row.table).title),
                  std::to_string(durations.count), exact(durations.sum), rounded(durations.mean()),
                  fmt::format("{:.6f}", row.percent), exact(durations.min), exact(durations.max),
                  rounded(durations.deviation())},
                 "| {:<{}} ", "| {:>{}} ");
    }
    output_.buffer() += '\n';
  }

  static constexpr size_t kColumns = 9;
  static constexpr size_t kTextColumns = 2;

  void write_line(const std::array<std::string, kColumns>& cells, std::string_view for_text,
                  std::string_view for_numbers) {
    std::string& out = output_.buffer();
    out += indent_;
    for (size_t at = 0; at < kColumns; ++at)
      out += fmt::format(fmt::runtime(at < kTextColumns ? for_text : for_numbers), cells[at],
                         widths_[at]);
    out += "|\n";
    output_.drain();
  }

  [[nodiscard]] std::string exact(uint64_t ns) const {
    return unit_ns_ == 1 ? std::to_string(ns)
                         : fmt::format("{}", static_cast<double>(ns) / unit_ns_);
  }
  [[nodiscard]] std::string rounded(double ns) const {
    return fmt::format("{:.3e}", ns / unit_ns_);
  }

  const Job& job_;
  const Statistics& statistics_;
  std::string unit_;
  double unit_ns_;
  std::string_view indent_;
  output::Output& output_;
  std::array<size_t, kColumns> widths_{};
};

bool has_lost_its_reader(int fd) {
  pollfd state{fd, POLLOUT, 0};
  return poll(&state, 1, 0) == 1 && (state.revents & (POLLERR | POLLHUP)) != 0;
}

}  // namespace

void write_summaries(const Records& records, const Statistics& statistics, const Files& files) {
  const Job& job = records.job;
  if (job.summary_file == "stdout" || job.summary_file == "stderr") {
    const int fd = job.summary_file == "stdout" ? STDOUT_FILENO : STDERR_FILENO;
    try {
      output::Output output(fd);
      SummaryWriter(job, statistics, "    ", output).write_all();
    } catch (const Error&) {
      if (!has_lost_its_reader(fd)) throw;
    }
    return;
  }
  const std::filesystem::path path = files.path_of(files.keys.expand(job.summary_file) + ".txt");
  output::Output output(path, records.trace);
  SummaryWriter(job, statistics, "", output).write_all();
  files.announce(path);
}

}  // namespace furrow::rocprofv3
