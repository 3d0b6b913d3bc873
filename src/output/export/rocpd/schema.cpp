#include "output/export/rocpd/schema.h"

#include <fmt/core.h>

#include <array>
#include <string_view>

namespace furrow::output::rocpd {
namespace {

struct TableSpec {
  std::string_view name;
  std::string_view columns;  // after `id` and `guid`
};

// `tables_sql` says what the words in braces stand for.
constexpr auto kTables = std::to_array<TableSpec>({
    {"string", "string TEXT NOT NULL UNIQUE"},
    {"info_node", R"(hash BIGINT NOT NULL UNIQUE, machine_id TEXT NOT NULL UNIQUE,
      system_name TEXT, hostname TEXT, "release" TEXT, version TEXT, hardware_name TEXT,
      domain_name TEXT)"},
    {"info_process", R"({nid}, ppid INTEGER, pid INTEGER NOT NULL, init BIGINT, fini BIGINT,
      start BIGINT, "end" BIGINT, command TEXT, environment {json}, extdata {json})"},
    {"info_thread", R"({nid}, ppid INTEGER, {pid}, tid INTEGER NOT NULL, name TEXT, start BIGINT,
      "end" BIGINT, extdata {json})"},
    {"info_agent", R"({nid}, {pid}, type TEXT CHECK (type IN ('CPU', 'GPU')),
      absolute_index INTEGER, logical_index INTEGER, type_index INTEGER, uuid INTEGER, name TEXT,
      model_name TEXT, vendor_name TEXT, product_name TEXT, user_name TEXT, extdata {json})"},
    {"info_queue", "{nid}, {pid}, name TEXT, extdata {json}"},
    {"info_stream", "{nid}, {pid}, name TEXT, extdata {json}"},
    {"info_pmc", R"({nid}, {pid}, agent_id {agent},
      target_arch TEXT CHECK (target_arch IN ('CPU', 'GPU')), event_code INT, instance_id INTEGER,
      name TEXT NOT NULL, symbol TEXT NOT NULL, description TEXT, long_description TEXT DEFAULT '',
      component TEXT, units TEXT DEFAULT '',
      value_type TEXT CHECK (value_type IN ('ABS', 'ACCUM', 'RELATIVE')), block TEXT,
      expression TEXT, is_constant INTEGER, is_derived INTEGER, extdata {json})"},
    {"info_code_object", R"({nid}, {pid}, agent_id {agent}, uri TEXT, load_base BIGINT,
      load_size BIGINT, load_delta BIGINT,
      storage_type TEXT CHECK (storage_type IN ('FILE', 'MEMORY')), extdata {json})"},
    {"info_kernel_symbol", R"({nid}, {pid}, code_object_id {code_object} NOT NULL, kernel_name TEXT,
      display_name TEXT, kernel_object INTEGER, kernarg_segment_size INTEGER,
      kernarg_segment_alignment INTEGER, group_segment_size INTEGER, private_segment_size INTEGER,
      sgpr_count INTEGER, arch_vgpr_count INTEGER, accum_vgpr_count INTEGER, extdata {json})"},
    {"track", "{nid}, pid {process}, tid {thread}, name_id {string}, extdata {json}"},
    {"event", R"(category_id {string}, stack_id INTEGER, parent_stack_id INTEGER,
      correlation_id INTEGER, call_stack {json}, line_info {json}, extdata {json})"},
    {"arg", R"(event_id {event} NOT NULL, position INTEGER NOT NULL, type TEXT NOT NULL,
      name TEXT NOT NULL, value TEXT, extdata {json})"},
    {"pmc_event", R"(event_id {event}, pmc_id {pmc} NOT NULL, value REAL DEFAULT 0.0,
      extdata JSONB DEFAULT '{{}}')"},
    {"region", R"({nid}, {pid}, tid {thread} NOT NULL, {times}, name_id {string} NOT NULL,
      event_id {event}, extdata {json})"},
    {"sample",
     "track_id {track} NOT NULL, timestamp BIGINT NOT NULL, event_id {event}, extdata {json}"},
    {"kernel_dispatch", R"({nid}, {pid}, tid {thread}, agent_id {agent} NOT NULL,
      kernel_id {kernel} NOT NULL, dispatch_id INTEGER NOT NULL, queue_id {queue} NOT NULL,
      stream_id {stream} NOT NULL, {times}, private_segment_size INTEGER,
      group_segment_size INTEGER, workgroup_size_x INTEGER NOT NULL,
      workgroup_size_y INTEGER NOT NULL, workgroup_size_z INTEGER NOT NULL,
      grid_size_x INTEGER NOT NULL, grid_size_y INTEGER NOT NULL, grid_size_z INTEGER NOT NULL,
      region_name_id {string}, event_id {event}, extdata {json})"},
    {"memory_copy", R"({nid}, {pid}, tid {thread}, {times}, name_id {string} NOT NULL,
      dst_agent_id {agent}, dst_address INTEGER, src_agent_id {agent}, src_address INTEGER,
      size INTEGER NOT NULL, queue_id {queue}, stream_id {stream}, region_name_id {string},
      event_id {event}, extdata {json})"},
    {"memory_allocate", R"({nid}, {pid}, tid {thread}, agent_id {agent},
      type TEXT CHECK (type IN ('ALLOC', 'FREE', 'REALLOC', 'RECLAIM')),
      level TEXT CHECK (level IN ('REAL', 'VIRTUAL', 'SCRATCH')), {times}, address INTEGER,
      size INTEGER NOT NULL, queue_id {queue}, stream_id {stream}, event_id {event},
      extdata {json})"},
});

}  // namespace

std::string tables_sql(const Identity& identity) {
  const auto table = [&](std::string_view name, const std::string& columns) {
    return fmt::format(
        "CREATE TABLE rocpd_{0}{1} (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, {2});\n"
        "CREATE VIEW rocpd_{0} AS SELECT * FROM rocpd_{0}{1};\n",
        name, identity.suffix, columns);
  };
  const auto row_of = [&](std::string_view name) {
    return fmt::format("INTEGER REFERENCES rocpd_{}{} (id) ON UPDATE CASCADE", name,
                       identity.suffix);
  };

  std::string sql = table("metadata", "tag TEXT NOT NULL, value TEXT NOT NULL");
  sql += fmt::format(
      "CREATE TABLE furrow_label{} (id INTEGER PRIMARY KEY, domain TEXT, op TEXT, kind TEXT, "
      "args JSONB, shape INTEGER, role INTEGER, detail INTEGER, text BLOB);\n",
      identity.suffix);
  for (const auto& [name, columns] : kTables) {
    using fmt::arg;
    const std::string own = fmt::format(
        fmt::runtime(columns), arg("nid", "nid " + row_of("info_node") + " NOT NULL"),
        arg("pid", "pid " + row_of("info_process") + " NOT NULL"),
        arg("times", R"(start BIGINT NOT NULL, "end" BIGINT NOT NULL)"),
        arg("json", "JSONB NOT NULL DEFAULT '{}'"), arg("process", row_of("info_process")),
        arg("thread", row_of("info_thread")), arg("agent", row_of("info_agent")),
        arg("queue", row_of("info_queue")), arg("stream", row_of("info_stream")),
        arg("pmc", row_of("info_pmc")), arg("code_object", row_of("info_code_object")),
        arg("kernel", row_of("info_kernel_symbol")), arg("string", row_of("string")),
        arg("track", row_of("track")), arg("event", row_of("event")));
    sql += table(name, fmt::format("guid TEXT NOT NULL DEFAULT '{}', {}", identity.guid, own));
  }
  return sql;
}

}  // namespace furrow::output::rocpd
