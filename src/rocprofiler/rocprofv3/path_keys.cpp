#include "rocprofiler/rocprofv3/path_keys.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <regex>

#include "base/process_status.h"

namespace furrow::rocprofv3 {
namespace {

// Upstream's program takes the place of rocprofv3, so these are taken before any fork.
const std::time_t kLaunchTime = std::time(nullptr);
const pid_t kParent = getppid();

std::string variable_or(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

int first_number_among(std::initializer_list<const char*> variables, int number) {
  for (const char* name : variables) {
    const std::string value = variable_or(name, "");
    if (std::from_chars(value.data(), value.data() + value.size(), number).ec == std::errc()) break;
  }
  return number;
}

std::string launch_time_as(const std::string& format) {
  std::array<char, 512> text{};
  std::tm local{};
  return {text.data(), std::strftime(text.data(), text.size(), format.c_str(),
                                     localtime_r(&kLaunchTime, &local))};
}

ptrdiff_t count_siblings() {
  std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", kParent));
  return std::distance(std::istream_iterator<pid_t>(children), {});
}

// Fit to be a part of a file's name.
std::string flattened(std::string text, std::string_view replaced, std::string_view stripped) {
  text.erase(0, text.find_first_not_of(stripped));
  std::ranges::replace_if(
      text, [=](char letter) { return replaced.find(letter) != replaced.npos; }, '_');
  return text;
}

// Upstream also takes these, which alone do not make a rank for Furrow.
int rank_of(const trace::Process& process) {
  if (process.rank.is_known()) return static_cast<int>(process.rank.number);
  return first_number_among(
      {"SLURM_PROCID", "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "MPI_RANK", "PMI_RANK"}, -1);
}

int size_of(const trace::Process& process) {
  if (process.rank.of != 0) return static_cast<int>(process.rank.of);
  return first_number_among({"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "MPI_SIZE", "PMI_SIZE"},
                            0);
}

// A variable in one of three spellings, or an argument that the command does not have.
const std::regex& other_keys() {
  static const std::regex kKeys(
      R"(%(?:env|ENV)\{(\w+)\}%|\$(?:env|ENV)\{(\w+)\}|%q\{(\w+)\}|%arg\d+%[-/_]*)");
  return kKeys;
}

}  // namespace

std::set<std::string> variables_in(const std::string& text) {
  std::set<std::string> names;
  for (std::sregex_iterator key(text.begin(), text.end(), other_keys());
       key != std::sregex_iterator(); ++key) {
    names.insert(key->format("$1$2$3"));
  }
  names.erase("");
  return names;
}

PathKeys::PathKeys(const trace::Process& process, std::map<std::string, std::string> variables)
    : rank(rank_of(process)), size(size_of(process)), variables_(std::move(variables)) {
  add_arguments(process.command);
  const uint32_t pid = process.pid;
  using std::to_string;
  const std::string host = host_name();
  const std::string job = variable_or("SLURM_JOB_ID", "0");
  const std::string own_rank = to_string(std::max(rank, 0));
  const std::string job_size = to_string(std::max(size, 1));
  const bool has_rank = rank >= 0 || size > 0;
  std::error_code ignored;
  values_.insert(
      values_.end(),
      {
          {"%hostname%", host},
          {"%pid%", to_string(pid)},
          {"%ppid%", to_string(kParent)},
          {"%pgid%", to_string(getpgrp())},
          {"%psid%", to_string(getsid(0))},
          {"%psize%", to_string(count_siblings())},
          {"%job%", job},
          {"%rank%", own_rank},
          {"%size%", job_size},
          {"%nid%", has_rank ? own_rank : to_string(pid)},
          {"%cwd%", std::filesystem::current_path(ignored)},
          {"%launch_date%", launch_time_as(variable_or("ROCPROF_DATE_FORMAT", "%F"))},
          {"%launch_time%", launch_time_as(variable_or("ROCPROF_TIME_FORMAT", "%F_%H.%M"))},
          {"%h", host},
          {"%p", to_string(pid)},
          {"%j", job},
          {"%r", own_rank},
          {"%s", job_size},
      });
}

void PathKeys::add_arguments(const std::vector<std::string>& command) {
  const std::string tag = command.empty() ? "" : std::filesystem::path(command[0]).filename();
  std::vector<std::string> words;
  for (size_t at = 0; at < command.size(); ++at) {
    if (at == 1 && command[at] == "--") continue;
    const std::string& word = command[at];
    words.push_back(
        flattened(word.substr(std::min(word.find_first_not_of('.'), word.size())), "/", "/_"));
    values_.emplace_back(fmt::format("%arg{}%", words.size() - 1), words.back());
  }
  const std::string arguments =
      words.empty() ? "" : fmt::to_string(fmt::join(words.begin() + 1, words.end(), "_"));
  values_.insert(values_.end(), {{"%argv%", fmt::to_string(fmt::join(words, "_"))},
                                 {"%argt%", tag + arguments},
                                 {"%args%", arguments},
                                 {"%tag%", tag}});
}

std::string PathKeys::expand(const std::string& text) const {
  std::string result;
  for (const char* next = text.c_str(); *next != '\0';) {
    const auto known = std::ranges::find_if(values_, [next](const auto& pair) {
      return std::string_view(next).starts_with(pair.first);
    });
    if (known != values_.end()) {
      result += known->second;
      next += known->first.size();
    } else if (std::cmatch match; std::regex_search(next, match, other_keys(),
                                                    std::regex_constants::match_continuous)) {
      const std::string name = match.format("$1$2$3");
      const auto own = variables_.find(name);
      result += flattened(own != variables_.end() ? own->second : variable_or(name.c_str(), ""),
                          "\t /", "\t /");
      next += match.length();
    } else {
      result += *next++;
    }
  }
  return result;
}

}  // namespace furrow::rocprofv3
