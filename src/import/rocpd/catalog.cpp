#include "import/rocpd/catalog.h"

#include "base/text.h"
#include "import/amd/events.h"
#include "import/limits.h"

namespace furrow::import::rocpd {
namespace {

std::vector<std::string> words_in(const JsonValue& list) {
  std::vector<std::string> words;
  for (const JsonValue& word : list) words.emplace_back(word.string());
  return words;
}

// AMD joins them with spaces.
std::vector<std::string> words_in(std::string_view command) {
  return trace::parts_of(replaced(command, " ", {"\0", 1}));
}

}  // namespace

Catalog::Catalog(Database& from, std::string suffix, Recording& into)
    : database(from), recording(into), suffix_(std::move(suffix)) {
  read_metadata();
  read_processes();
  read_threads();
  read_devices();
}

const JsonValue& Catalog::json(const Column& column) {
  padded_.assign(column.bytes()).append(JsonParser::kPadding, '\0');
  const char* end = &padded_[padded_.size() - JsonParser::kPadding];
  const bool is_whole =
      padded_[0] == '{' && parser_.parse(padded_.data(), end, true) == JsonParser::Outcome::kWhole;
  return is_whole ? parser_.value() : JsonValue::kNone;
}

void Catalog::read_metadata() {
  Table nodes(database, table("info_node"));
  const Column host = nodes.column("hostname");
  if (nodes.next()) recording.host = host.text().substr(0, kMaxTagBytes);

  Table metadata(database, table("metadata"));
  const auto [tag, value] = metadata.columns("tag", "value");
  while (metadata.next()) {
    if (tag.text() == "furrow.complete" && value.text() == "false")
      recording.unreadable("the trace that this file was exported from is incomplete");
    if (tag.text() != "furrow.run") continue;
    const JsonValue& run = json(value);
    recording.command = words_in(run["command"]);
    for (const char* key : {"start", "end"}) {
      if (const std::optional<Time> time = run[key].integer()) recording.extend_to(*time);
    }
  }
}

// Its column `environment` is never read.
void Catalog::read_processes() {
  Table rows(database, table("info_process"));
  const auto [id, pid, start, end, command, extdata] =
      rows.columns("id", "pid", "start", "end", "command", "extdata");
  while (rows.next()) {
    const JsonValue& facts = json(extdata);
    // Pids recur, on other nodes and after an exec.
    const auto add = [&](Time since) -> Process& {
      const auto key = static_cast<int64_t>(trace::checksum(
          suffix_ + ' ' + std::to_string(id.integer()) + ' ' + std::to_string(since)));
      Process& image = *(processes_[id.integer()][since] = &recording.process(key));
      image.pid = facts["pid"].integer().value_or(pid.integer());
      return image;
    };
    for (const JsonValue& each : facts["images"]) {
      Process& image = add(each["start"].integer().value_or(0));
      image.command = words_in(each["command"]);
      image.start = each["start"].integer();
      image.end = each["end"].integer();
      const Rank rank{static_cast<uint32_t>(each["rank"].word(Rank::kNone)),
                      static_cast<uint32_t>(each["ranks"].word())};
      if (rank.is_possible()) image.rank = rank;
    }
    if (processes_.contains(id.integer())) continue;
    Process& only = add(0);
    only.command = words_in(command.text());
    only.rank = amd::rank_of(facts["mpi_rank"].word(), facts["mpi_size"].word());
    for (const Column& time : {start, end}) {
      if (time.integer() > 0) recording.extend_to(time.integer());
    }
  }
}

void Catalog::read_threads() {
  Table rows(database, table("info_thread"));
  const auto [id, tid, name] = rows.columns("id", "tid", "name");
  while (threads_.size() <= kMostThreads && rows.next())
    threads_[id.integer()] = {tid.integer(), std::string(name.text().substr(0, kMaxTagBytes))};
}

void Catalog::read_devices() {
  Table agents(database, table("info_agent"));
  const auto [id, type, index, name, product] =
      agents.columns("id", "type", "type_index", "name", "product_name");
  while (gpus_.size() < kMostThreads && agents.next()) {
    if (type.text() != "GPU") continue;
    std::string_view model = (product.text().empty() ? name : product).text();
    // Furrow's are named "device 0 (gfx90a)", or "device 0".
    if (const std::string own = "device " + std::to_string(index.integer());
        model.starts_with(own)) {
      model.remove_prefix(own.size());
      if (model.starts_with(" (") && model.ends_with(')'))
        model = model.substr(2, model.size() - 3);
    }
    gpus_[id.integer()] = {index.integer() & INT32_MAX, std::string(model.substr(0, kMaxTagBytes))};
  }

  Table queues(database, table("info_queue"));
  const auto [queue_id, extdata] = queues.columns("id", "extdata");
  while (queues_.size() < kMostThreads && queues.next()) {
    const JsonValue& facts = json(extdata);
    if (const std::optional<int64_t> number = facts["queue"].integer()) {
      queues_[queue_id.integer()] = {*number,
                                     std::string(facts["name"].string().substr(0, kMaxTagBytes)),
                                     facts["agent_id"].integer().value_or(0)};
    }
  }
}

Process& Catalog::process(const Column& id, Time time) {
  std::map<Time, Process*>& images = processes_[id.integer()];
  if (images.empty()) images[0] = &recording.process(id.integer());  // an id is usually the pid
  const auto later = images.upper_bound(time);
  return *(later == images.begin() ? later : std::prev(later))->second;
}

uint32_t Catalog::tid(const Column& id) const {
  const auto found = threads_.find(id.integer());
  return found == threads_.end() ? id.small() : static_cast<uint32_t>(found->second.number);
}

// A device's counter of memory has no thread, and goes on the main one.
Thread& Catalog::thread(Process& process, const Column& id) {
  const auto found = threads_.find(id.integer());
  const int64_t tid = found == threads_.end() ? id.integer() : found->second.number;
  if (!id || tid >= trace::kFirstTrackTid) return recording.thread(process, process.pid);
  Thread& thread = recording.thread(process, tid);
  if (thread.name.empty() && found != threads_.end()) thread.name = found->second.name;
  return thread;
}

int32_t Catalog::device(Process& process, const Column& agent) const {
  return agent ? device(process, agent.integer()) : kHost;
}

int32_t Catalog::device_of_queue(Process& process, const Column& id) const {
  const auto found = queues_.find(id.integer());
  return found == queues_.end() ? 0 : device(process, found->second.agent);
}

int32_t Catalog::device(Process& process, int64_t agent) const {
  const auto found = gpus_.find(agent);
  if (found == gpus_.end()) return kHost;
  const auto number = static_cast<int32_t>(found->second.number);
  if (!found->second.name.empty()) process.devices.try_emplace(number, found->second.name);
  return number;
}

uint64_t Catalog::queue(Process& process, int32_t device, const Column& id) const {
  const auto found = queues_.find(id.integer());
  if (found == queues_.end()) return id.word();
  const auto number = static_cast<uint64_t>(found->second.number);
  if (process.queues.size() < kMostThreads)
    process.queues.try_emplace({trace::TrackKind::kQueue, device, number}, found->second.name);
  return number;
}

}  // namespace furrow::import::rocpd
