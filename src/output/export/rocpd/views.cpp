// A file holds one recording, so its views join on ids alone.

#include <fmt/core.h>

#include <array>
#include <string_view>

#include "output/export/rocpd/schema.h"

namespace furrow::output::rocpd {
namespace {

struct ViewSpec {
  std::string_view name;
  std::string_view select;
};

// In each, `x` is the table that the view is about. `views_sql` says what the words in braces
// stand for.
constexpr auto kViews = std::to_array<ViewSpec>({
    {"code_objects", R"(x.id, x.guid, x.nid, p.pid, a.absolute_index AS agent_abs_index, uri,
      load_base, load_size, load_delta, storage_type AS storage_type_str,
      json_extract(x.extdata, '$.size') AS code_object_size,
      json_extract(x.extdata, '$.storage_type') AS storage_type,
      json_extract(x.extdata, '$.memory_base') AS memory_base,
      json_extract(x.extdata, '$.memory_size') AS memory_size
      FROM rocpd_info_code_object x {process} {agent})"},
    {"kernel_symbols", R"(x.id, x.guid, x.nid, p.pid, code_object_id, kernel_name, display_name,
      kernel_object, kernarg_segment_size, kernarg_segment_alignment, group_segment_size,
      private_segment_size, sgpr_count, arch_vgpr_count, accum_vgpr_count,
      json_extract(x.extdata, '$.size') AS kernel_symbol_size,
      json_extract(x.extdata, '$.kernel_id') AS kernel_id,
      json_extract(x.extdata, '$.kernel_code_entry_byte_offset') AS kernel_code_entry_byte_offset,
      json_extract(x.extdata, '$.formatted_kernel_name') AS formatted_kernel_name,
      json_extract(x.extdata, '$.demangled_kernel_name') AS demangled_kernel_name,
      json_extract(x.extdata, '$.truncated_kernel_name') AS truncated_kernel_name,
      json_extract(x.extdata, '$.kernel_address.handle') AS kernel_address
      FROM rocpd_info_kernel_symbol x {process})"},
    {"processes", R"({machine}, x.guid, ppid, pid, init, start, "end", fini, command
      FROM rocpd_info_process x JOIN rocpd_info_node n ON n.id = x.nid)"},
    {"threads", R"({machine}, x.guid, p.ppid, p.pid, tid, x.start, x."end", name
      FROM rocpd_info_thread x {process} JOIN rocpd_info_node n ON n.id = x.nid)"},
    {"regions", R"(x.id, x.guid, {category}, s.string AS name, x.nid, p.pid, t.tid, {times},
      event_id, {stack}, e.extdata, call_stack, line_info
      FROM rocpd_region x {origin} JOIN rocpd_string s ON s.id = x.name_id)"},
    {"region_args", R"(x.id, x.guid, x.nid, p.pid, type, name, value
      FROM rocpd_region x {process} JOIN rocpd_arg USING (event_id))"},
    {"samples", R"(m.id, m.guid, {category}, s.string AS name, x.nid, p.pid, t.tid, timestamp,
      event_id, {stack}, e.extdata, call_stack, line_info
      FROM rocpd_sample m JOIN rocpd_track x ON x.id = m.track_id {process} {thread}
      JOIN rocpd_event e ON e.id = m.event_id JOIN rocpd_string s ON s.id = x.name_id)"},
    {"sample_regions", R"(id, guid, category, name, nid, pid, tid, timestamp AS start,
      timestamp AS "end", 0 AS duration, event_id, stack_id, parent_stack_id, corr_id, extdata,
      call_stack, line_info FROM samples)"},
    {"regions_and_samples", "* FROM regions UNION ALL SELECT * FROM sample_regions"},
    {"kernels", R"(x.id, x.guid, t.tid, {category}, r.string AS region, k.display_name AS name,
      x.nid, p.pid, {agent_indices}, code_object_id, kernel_id, dispatch_id, stream_id, queue_id,
      q.name AS queue, st.name AS stream, {times}, grid_size_x AS grid_x, grid_size_y AS grid_y,
      grid_size_z AS grid_z, workgroup_size_x AS workgroup_x, workgroup_size_y AS workgroup_y,
      workgroup_size_z AS workgroup_z, x.group_segment_size AS lds_size,
      x.private_segment_size AS scratch_size, {registers}, k.group_segment_size AS static_lds_size,
      k.private_segment_size AS static_scratch_size, {stack}
      FROM rocpd_kernel_dispatch x {origin} {symbol} {agent} {lanes} {region})"},
    {"pmc_info", R"(x.id, x.guid, x.nid, p.pid, a.absolute_index AS agent_abs_index, is_constant,
      is_derived, x.name, description, block, expression FROM rocpd_info_pmc x {process} {agent})"},
    {"pmc_events", R"(v.id, v.guid, pmc_id, x.event_id, {category}, k.display_name AS name, x.nid,
      p.pid, dispatch_id, {times}, c.name AS counter_name, v.value AS counter_value
      FROM rocpd_kernel_dispatch x {origin} {symbol} {readings})"},
    {"events_args", R"(event_id, {category}, stack_id, parent_stack_id, correlation_id,
      position AS arg_position, type AS arg_type, name AS arg_name, value AS arg_value, call_stack,
      line_info, x.extdata FROM rocpd_arg x JOIN rocpd_event e ON e.id = x.event_id)"},
    {"stream_args", R"(g.id AS argument_id, event_id, position AS arg_position, type AS arg_type,
      value AS arg_value, x.id AS stream_id, x.nid, p.pid, x.name AS stream_name, x.extdata
      FROM rocpd_arg g JOIN rocpd_info_stream x ON x.id = json_extract(g.extdata, '$.stream_id')
      {process} WHERE g.name = 'stream')"},
    {"memory_copies", R"(x.id, x.guid, {category}, x.nid, p.pid, t.tid, {times}, s.string AS name,
      r.string AS region_name, stream_id, queue_id, st.name AS stream_name, q.name AS queue_name,
      size, dst.name AS dst_device, {dst_indices}, dst_address, src.name AS src_device,
      {src_indices}, src_address, {stack}
      FROM rocpd_memory_copy x {origin} JOIN rocpd_string s ON s.id = x.name_id
      JOIN rocpd_info_agent dst ON dst.id = x.dst_agent_id
      JOIN rocpd_info_agent src ON src.id = x.src_agent_id {lanes} {region})"},
    {"memory_allocations", R"(x.id, x.guid, {category}, x.nid, p.pid, t.tid, {times}, x.type, level,
      a.name AS agent_name, {agent_indices}, address, size, queue_id, q.name AS queue_name,
      stream_id, st.name AS stream_name, {stack}
      FROM rocpd_memory_allocate x {origin} LEFT {agent} {lanes})"},
    {"scratch_memory", R"(x.id, x.guid, x.nid, p.pid, x.type AS operation, a.name AS agent_name,
      {agent_indices}, queue_id, t.tid, json_extract(x.extdata, '$.flags') AS alloc_flags, {times},
      size, address, correlation_id, {stack}, {category}, e.extdata AS event_extdata
      FROM rocpd_memory_allocate x {origin} LEFT {agent} WHERE level = 'SCRATCH' ORDER BY x.start)"},
    {"counters_collection", R"(min(v.id) AS id, v.guid, dispatch_id, kernel_id, x.event_id,
      correlation_id, stack_id, parent_stack_id, p.pid, t.tid, x.agent_id, {agent_indices},
      queue_id, grid_size_x, grid_size_y, grid_size_z,
      grid_size_x * grid_size_y * grid_size_z AS grid_size, k.display_name AS kernel_name,
      r.string AS kernel_region, workgroup_size_x, workgroup_size_y, workgroup_size_z,
      workgroup_size_x * workgroup_size_y * workgroup_size_z AS workgroup_size,
      x.group_segment_size AS lds_block_size, x.private_segment_size AS scratch_size, {registers},
      c.name AS counter_name, c.symbol AS counter_symbol, component, description, block, expression,
      value_type, c.id AS counter_id, sum(v.value) AS value, x.start, x."end", is_constant,
      is_derived, x."end" - x.start AS duration, {category}, x.nid, e.extdata, code_object_id
      FROM rocpd_kernel_dispatch x {origin} {symbol} {agent} {readings} {region}
      GROUP BY x.id, c.name)"},
    {"top_kernels",
     "{totals} FROM (SELECT name, duration, duration AS once FROM kernels) GROUP BY name ORDER BY "
     "total_duration DESC"},
    {"busy", R"(agent_id, a.type, sum(x."end" - x.start) AS GpuTime, WallTime,
      1.0 * sum(x."end" - x.start) / WallTime AS Busy
      FROM {work} x {agent} JOIN (SELECT max("end") - min(start) AS WallTime FROM {work})
      GROUP BY agent_id)"},
    // A region adds only the time after the earlier ones of its name on its thread have ended.
    {"top", R"({totals} FROM (SELECT name, duration, duration AS once FROM kernels
      UNION ALL SELECT name, duration, duration FROM memory_copies
      UNION ALL SELECT name, duration, max(0, "end" - max(start, ifnull(max("end") OVER (
        PARTITION BY pid, tid, name ORDER BY start, id
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), start))) FROM regions)
      GROUP BY name ORDER BY total_duration DESC)"},
});

std::string indices_of(std::string_view table, std::string_view prefix) {
  return fmt::format(
      "{0}.absolute_index AS {1}_abs_index, {0}.logical_index AS {1}_log_index, "
      "{0}.type_index AS {1}_type_index, {0}.type AS {1}_type",
      table, prefix);
}

}  // namespace

std::string views_sql() {
  using fmt::arg;
  const std::string process = "JOIN rocpd_info_process p ON p.id = x.pid";
  const std::string thread = "JOIN rocpd_info_thread t ON t.id = x.tid";
  std::string sql;
  for (const auto& [name, select] : kViews) {
    sql += fmt::format("CREATE VIEW {} AS SELECT ", name);
    sql += fmt::format(
        fmt::runtime(select),
        // Columns.
        arg("category", "(SELECT string FROM rocpd_string WHERE id = e.category_id) AS category"),
        arg("times", R"(x.start, x."end", x."end" - x.start AS duration)"),
        arg("stack", "stack_id, parent_stack_id, correlation_id AS corr_id"),
        arg("machine",
            R"(x.nid, machine_id, system_name, hostname, "release" AS system_release, version AS system_version)"),
        arg("registers", "arch_vgpr_count AS vgpr_count, accum_vgpr_count, sgpr_count"),
        arg("agent_indices", indices_of("a", "agent")),
        arg("dst_indices", indices_of("dst", "dst_agent")),
        arg("src_indices", indices_of("src", "src_agent")),
        arg("totals",
            "name, count(*) AS total_calls, sum(once) / 1e3 AS total_duration, "
            "sum(duration) / count(*) / 1e3 AS average, "
            "100.0 * sum(once) / sum(sum(once)) OVER () AS percentage"),
        // Tables.
        arg("process", process), arg("thread", thread),
        arg("origin",
            fmt::format("JOIN rocpd_event e ON e.id = x.event_id {} {}", process, thread)),
        arg("agent", "JOIN rocpd_info_agent a ON a.id = x.agent_id"),
        arg("symbol", "JOIN rocpd_info_kernel_symbol k ON k.id = x.kernel_id"),
        arg("region", "LEFT JOIN rocpd_string r ON r.id = x.region_name_id"),
        arg("lanes",
            "LEFT JOIN rocpd_info_queue q ON q.id = x.queue_id "
            "LEFT JOIN rocpd_info_stream st ON st.id = x.stream_id"),
        arg("readings",
            "JOIN rocpd_pmc_event v ON v.event_id = x.event_id "
            "JOIN rocpd_info_pmc c ON c.id = v.pmc_id"),
        arg("work", R"((SELECT agent_id, start, "end" FROM rocpd_kernel_dispatch UNION ALL )"
                    R"(SELECT dst_agent_id, start, "end" FROM rocpd_memory_copy))"));
    sql += ";\n";
  }
  return sql;
}

}  // namespace furrow::output::rocpd
