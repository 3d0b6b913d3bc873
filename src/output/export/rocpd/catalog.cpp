#include "output/export/rocpd/catalog.h"

#include <fmt/format.h>

#include "base/text.h"
#include "common/model/device.h"
#include "output/json_writer.h"
#include "trace/format/label_text.h"

namespace furrow::output::rocpd {

Catalog::Catalog(Store& store, const trace::Trace& trace, const Identity& identity)
    : store_(store),
      trace_(trace),
      ids_(trace),
      find_string_(
          store.prepare(fmt::format("SELECT id FROM {} WHERE string = ?", store.table("string")))),
      add_string_(store.prepare(
          fmt::format("INSERT OR FAIL INTO {} (string, id) VALUES (?, ?)", store.table("string")))),
      add_label_(store.prepare(
          fmt::format("INSERT OR FAIL INTO furrow_label{} VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                      identity.suffix))) {
  for (const trace::Thread& each : trace.threads) {
    const uint32_t pid = this->pid(each);
    const trace::Thread*& known = threads_by_id_[{pid, each.tid}];
    if (known == nullptr || !each.name.empty()) known = &each;
    if (each.track.kind != trace::TrackKind::kThread)
      device_names_[{pid, each.track.device}] = each.device_name();
  }
  for (const trace::Thread& each : trace.threads) {
    if (!each.is_device() && trace.filter.keeps(each)) thread(this->pid(each), each.tid);
  }
  add_processes();
}

std::string Catalog::extdata_of(std::span<const trace::Process* const> images) const {
  const trace::Process& last = *images.back();
  return JsonWriter::text([&](JsonWriter& json) {
    if (last.rank.is_known())
      json.add("rank", last.rank.number).add("host", trace_.streams[last.stream].host);
    json.add("pid", last.pid).add("images", images, [&](const trace::Process* image) {
      json.add("command", image->command).add("start", image->start_ns).add("end", image->end_ns);
      if (image->rank.is_known()) json.add("rank", image->rank.number).add("ranks", image->rank.of);
    });
  });
}

// rocpd's readers find a process by its pid, so the images of one that calls exec share a row.
void Catalog::add_processes() {
  std::map<uint32_t, std::vector<const trace::Process*>> by_pid;
  for (const trace::Process& process : trace_.processes)
    by_pid[ids_.pid(process)].push_back(&process);
  Inserter processes(store_, "info_process",
                     R"(id, nid, pid, init, start, fini, "end", command, extdata)");
  for (const auto& [pid, images] : by_pid) {
    const auto [first, last] = std::pair(images.front(), images.back());
    processes.add(pid, kNode, pid, first->start_ns, first->start_ns, last->end_ns, last->end_ns,
                  shell_command(last->command), extdata_of(images));
    agent(pid, kHost);
  }
  processes.flush();
}

int64_t Catalog::label(const trace::Label& label) {
  constexpr size_t kMostBytes = 16 << 20;
  constexpr size_t kEntryBytes = 80;
  const trace::OperationInfo& of = *label.operation;
  std::string text = label.place ? trace::label_text(label.title(), *label.place) : label.name;
  for (const auto& [key, value] : label.tags) trace::add_tag(text, key, value);
  const std::string args = JsonWriter::text([&](JsonWriter& json) {
    for (const auto& [name, type] : of.args) json.add(name, static_cast<int>(type));
  });
  const std::array numbers = {static_cast<int>(of.shape), static_cast<int>(of.role),
                              static_cast<int>(of.detail)};
  const std::array<std::string_view, 4> texts = {of.domain, of.op, of.kind, args};
  const std::string key = fmt::format("{} {}{}{}", fmt::join(numbers, " "),
                                      fmt::join(texts, std::string_view("\0", 1)), '\0', text);
  if (const auto found = label_ids_.find(key); found != label_ids_.end()) return found->second;
  label_bytes_ += key.size() + kEntryBytes;
  if (label_bytes_ > kMostBytes) {
    label_ids_.clear();
    label_bytes_ = 0;
  }

  sqlite3_stmt* add = add_label_.get();
  int at = 0;
  for (const std::string_view each : texts)
    sqlite3_bind_text(add, ++at, each.data(), static_cast<int>(each.size()), SQLITE_STATIC);
  for (const int number : numbers) sqlite3_bind_int(add, ++at, number);
  sqlite3_bind_blob(add, ++at, text.data(), static_cast<int>(text.size()), SQLITE_STATIC);
  store_.step(add);
  return label_ids_[key] = ++last_label_;  // SQLite numbers rows from 1
}

int64_t Catalog::string(const std::string& text) {
  constexpr size_t kMostBytes = 16 << 20;
  constexpr size_t kEntryBytes = 80;
  if (const auto found = strings_.find(text); found != strings_.end()) return found->second;
  string_bytes_ += text.size() + kEntryBytes;
  if (string_bytes_ > kMostBytes) {
    strings_.clear();
    string_bytes_ = 0;
    has_forgotten_strings_ = true;
  }
  const auto run = [&](const Statement& statement) {
    sqlite3_bind_text(statement.get(), 1, text.data(), static_cast<int>(text.size()),
                      SQLITE_STATIC);
    return store_.step(statement.get());
  };
  int64_t id = has_forgotten_strings_ ? run(find_string_) : 0;
  if (id == 0) {
    id = ++last_string_;
    sqlite3_bind_int64(add_string_.get(), 2, id);
    run(add_string_);
  }
  return strings_[text] = id;
}

int64_t Catalog::thread(uint32_t pid, uint32_t tid) {
  return thread_ids_({pid, tid, 0}, [&](int64_t id) {
    const auto found = threads_by_id_.find({pid, tid});
    const trace::Thread* known = found == threads_by_id_.end() ? nullptr : found->second;
    const bool has_events = known != nullptr && !known->chunks.empty();
    threads_.add(id, kNode, pid, tid, known == nullptr ? "" : known->name,
                 has_events ? known->chunks.front().first_ns : 0,
                 has_events ? known->chunks.back().last_ns : 0);
  });
}

int64_t Catalog::agent(uint32_t pid, int64_t device) {
  return agent_ids_({pid, device, 0}, [&](int64_t id) {
    const bool is_host = device == kHost;
    const std::string& name =
        device_names_
            .try_emplace({pid, device}, is_host ? "host" : fmt::format("device {}", device))
            .first->second;
    agents_.add(id, kNode, pid, is_host ? "CPU" : "GPU", device + 1, device + 1,
                is_host ? 0 : device, name, name);
  });
}

int64_t Catalog::queue(const trace::Thread& track) {
  const uint32_t pid = this->pid(track);
  const auto queue = static_cast<int64_t>(track.track.queue);
  return queue_ids_({pid, track.track.device, queue}, [&](int64_t id) {
    // A busy queue has several tracks, and the first has its plain name.
    const trace::Thread* first = std::ranges::min(
        track.process->threads, {},
        [&](const auto* each) { return std::pair(each->track != track.track, each->tid); });
    const std::string extdata = JsonWriter::text([&](JsonWriter& json) {
      const size_t prefix = std::min(first->device_name().size() + 2, first->name.size());
      json.add("agent_id", agent(pid, track.track.device)).add("queue", queue);
      json.add("name", first->name.substr(prefix));
    });
    queues_.add(id, kNode, pid, first->name, extdata);
    streams_.add(id, kNode, pid, first->name);
  });
}

// A trace does not say which code object a kernel is from, so each device has one for all.
int64_t Catalog::kernel(const trace::Thread& track, const trace::Label& label, uint64_t kernel_id) {
  const uint32_t pid = this->pid(track);
  const int64_t device = agent(pid, track.track.device);
  return kernel_ids_(
      {device, string(label.name), static_cast<int64_t>(kernel_id)}, [&](int64_t id) {
        const int64_t code_object = code_object_ids_(
            {device, 0, 0}, [&](int64_t own) { code_objects_.add(own, kNode, pid, device); });
        const std::string_view symbol = label.tag(kSymbolTag);
        const std::string extdata = JsonWriter::text([&](JsonWriter& json) {
          json.add("kernel_id", kernel_id).add("formatted_kernel_name", label.name);
          json.add("demangled_kernel_name", label.name);
        });
        kernels_.add(id, kNode, pid, code_object, symbol.empty() ? label.name : symbol, label.name,
                     extdata);
      });
}

int64_t Catalog::track(const trace::Thread& on, const std::string& name) {
  const int64_t thread_id = thread(this->pid(on), on.tid);
  const int64_t name_id = string(name);
  return track_ids_({thread_id, name_id, 0},
                    [&](int64_t id) { tracks_.add(id, kNode, this->pid(on), thread_id, name_id); });
}

int64_t Catalog::counter(const trace::Thread& on, const trace::Label& label) {
  const uint32_t pid = this->pid(on);
  const int64_t owner = agent(pid, on.is_device() ? on.track.device : kHost);
  const std::string& domain = label.operation->domain;
  const std::string symbol =
      label.scope().empty() ? label.name : fmt::format("{}:{}", label.scope(), label.name);
  return counter_ids_({owner, string(domain), string(symbol)}, [&](int64_t id) {
    counters_.add(id, kNode, pid, owner, on.is_device() ? "GPU" : "CPU", label.name, symbol, domain,
                  "ABS");
  });
}

void Catalog::finish(const Identity& identity) {
  const std::string& host = trace_.run.host;
  Inserter nodes(store_, "info_node", "id, hash, machine_id, hostname");
  nodes.add(kNode, trace::checksum(host) >> 1, host, host);

  Inserter metadata(store_, "metadata", "tag, value");
  metadata.add("schema_version", "3");
  metadata.add("uuid", identity.suffix);
  metadata.add("guid", identity.guid);
  metadata.add("furrow.complete", trace_.is_complete() ? "true" : "false");
  metadata.add("furrow.run", JsonWriter::text([&](JsonWriter& json) {
                 json.add("command", trace_.run.command).add("start", trace_.start_ns);
                 json.add("end", trace_.start_ns + trace_.run.duration_ns);
               }));
  if (!trace_.filter.text.empty()) metadata.add("furrow.filter", trace_.filter.text);
  for (const trace::NoticeEntry& notice : trace_.notices)
    metadata.add("furrow.notice", fmt::format("{} ({})", notice.message, notice.count));

  for (Inserter* each : {&nodes, &metadata, &threads_, &agents_, &queues_, &streams_,
                         &code_objects_, &kernels_, &tracks_, &counters_})
    each->flush();
}

}  // namespace furrow::output::rocpd
