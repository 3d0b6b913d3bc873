#include <fmt/format.h>

#include "base/text.h"
#include "output/text_sink.h"
#include "rocprofiler/rocprofv3/sdk_json.h"
#include "rocprofiler/rocprofv3/writers.h"

namespace furrow::rocprofv3 {
namespace {

// Upstream quotes all text and no number.
class CsvFile {
 public:
  struct Digits {
    std::string text;
  };

  CsvFile(const Records& records, const Files& files, std::string_view name,
          std::string_view columns)
      : files_(files),
        path_(files.path_of(fmt::format("{}.csv", name))),
        output_(path_, records.trace) {
    for (const std::string& column : words_in(columns, " ")) add(column);
    end_row();
  }

  template <typename... Values>
  void add(const Values&... values) {
    ((sink_ << std::exchange(separator_, ","), put(values)), ...);
  }

  void end_row() {
    sink_ << '\n';
    separator_ = "";
  }

  void commit() {
    sink_.flush();
    output_.commit();
    files_.announce(path_);
  }

 private:
  void put(std::integral auto number) { sink_ << number; }
  void put(const Digits& digits) { sink_ << digits.text; }
  void put(std::string_view text) {
    if (text.empty() ||
        (std::isalpha(static_cast<unsigned char>(text[0])) != 0 && text.find('"') == text.npos)) {
      sink_ << '"' << text << '"';
    } else if (const std::string field = csv_field(text); field.starts_with('"')) {
      sink_ << field;
    } else {
      sink_ << '"' << field << '"';
    }
  }

  const Files& files_;
  std::filesystem::path path_;
  output::Output output_;
  output::TextSink sink_{output_};
  std::string_view separator_;
};

std::string_view columns_of(Table table) {
  switch (table) {
    case Table::kKernel:
      return "Kind Agent_Id Queue_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name Correlation_Id "
             "Start_Timestamp End_Timestamp Private_Segment_Size Group_Segment_Size "
             "Workgroup_Size_X Workgroup_Size_Y Workgroup_Size_Z Grid_Size_X Grid_Size_Y "
             "Grid_Size_Z";
    case Table::kCopy:
      return "Kind Direction Source_Agent_Id Destination_Agent_Id Correlation_Id Start_Timestamp "
             "End_Timestamp";
    case Table::kAllocation:
      return "Kind Operation Agent_Id Allocation_Size Address Correlation_Id Start_Timestamp "
             "End_Timestamp";
    case Table::kScratch:
      return "Kind Operation Agent_Id Queue_Id Thread_Id Alloc_Flags Start_Timestamp End_Timestamp";
    default:
      return "Domain Function Process_Id Thread_Id Correlation_Id Start_Timestamp End_Timestamp";
  }
}

void add_row(CsvFile& file, const Record& row, uint32_t pid) {
  using enum Arg;
  file.add(row.type.kind_name);
  switch (row.type.table) {
    case Table::kKernel:
      file.add(row.agent->node_id, row.queue, row.thread, row[kDispatchId], row.kernel_id, row.name,
               row.correlation, row.start_ns, row.end_ns, row[kPrivateBytes], row[kGroupBytes],
               row[kGroupX], row[kGroupY], row[kGroupZ], row[kGridX], row[kGridY], row[kGridZ]);
      break;
    case Table::kCopy:
      file.add(row.name, row.source->node_id, row.agent->node_id, row.correlation, row.start_ns,
               row.end_ns);
      break;
    case Table::kAllocation:
      file.add(row.name, row.is_free() ? 0 : row.agent->node_id, row.is_free() ? 0 : row[kBytes],
               fmt::format("{:#018x}", row[kAddress]), row.correlation, row.start_ns, row.end_ns);
      break;
    case Table::kScratch:
      file.add(row.name, row.agent->node_id, row.queue, row.thread, 0, row.start_ns, row.end_ns);
      break;
    default: file.add(row.name, pid, row.thread, row.correlation, row.start_ns, row.end_ns);
  }
  file.end_row();
}

void write_stats(const Records& records, const Files& files, std::string_view name,
                 const std::vector<Ranked>& rows) {
  const auto real = [](double value) -> CsvFile::Digits {
    return {value > 0.01 ? fmt::format("{:.6f}", value) : fmt::format("{:.8e}", value)};
  };
  const auto share = [](double percent) -> CsvFile::Digits {
    if (percent >= 1) return {fmt::format("{:.2f}", percent)};
    return {percent > 0.01 ? fmt::format("{:.4f}", percent) : fmt::format("{:.3e}", percent)};
  };
  CsvFile file(records, files, fmt::format("{}_stats", name),
               "Name Calls TotalDurationNs AverageNs Percentage MinNs MaxNs StdDev");
  for (const Ranked& row : rows) {
    const Durations& durations = *row.durations;
    file.add(row.name, durations.count, durations.sum, real(durations.mean()), share(row.percent),
             durations.min, durations.max, real(durations.deviation()));
    file.end_row();
  }
  file.commit();
}

// In lower case, each column is the name of a field.
constexpr std::string_view kAgentColumns =
    "Node_Id Logical_Node_Id Agent_Type Cpu_Cores_Count Simd_Count Cpu_Core_Id_Base Simd_Id_Base "
    "Max_Waves_Per_Simd Lds_Size_In_Kb Gds_Size_In_Kb Num_Gws Wave_Front_Size Num_Xcc Cu_Count "
    "Array_Count Num_Shader_Banks Simd_Arrays_Per_Engine Cu_Per_Simd_Array Simd_Per_Cu "
    "Max_Slots_Scratch_Cu Gfx_Target_Version Vendor_Id Device_Id Location_Id Domain "
    "Drm_Render_Minor Num_Sdma_Engines Num_Sdma_Xgmi_Engines Num_Sdma_Queues_Per_Engine "
    "Num_Cp_Queues Max_Engine_Clk_Ccompute Max_Engine_Clk_Fcompute Sdma_Fw_Version Fw_Version "
    "Capability Cu_Per_Engine Max_Waves_Per_Cu Family_Id Workgroup_Max_Size Grid_Max_Size "
    "Local_Mem_Size Hive_Id Gpu_Id Workgroup_Max_Dim_X Workgroup_Max_Dim_Y Workgroup_Max_Dim_Z "
    "Grid_Max_Dim_X Grid_Max_Dim_Y Grid_Max_Dim_Z Name Vendor_Name Product_Name Model_Name";

void write_agents(const Records& records, const Files& files) {
  CsvFile file(records, files, "agent_info", kAgentColumns);
  for (const auto& agent : records.agents.all()) {
    auto fields = flat_fields_of(agent->info);
    fields["agent_type"] = agent->info.type == ROCPROFILER_AGENT_TYPE_GPU ? "GPU" : "CPU";
    for (const std::string& column : words_in(kAgentColumns, " "))
      std::visit([&](const auto& value) { file.add(value); }, fields.at(lowered(column)));
    file.end_row();
  }
  file.commit();
}

}  // namespace

void write_csv_files(Records& records, const Statistics& statistics, const Files& files) {
  const bool has_stats = records.job.choices.is_on("stats");
  std::vector<Ranked> totals;
  for (const TableSpec& spec : kTables) {
    if (records.counts[spec.table] == 0) continue;
    CsvFile file(records, files, fmt::format("{}_trace", spec.file), columns_of(spec.table));
    records.for_each(spec.table,
                     [&](const Record& record) { add_row(file, record, records.process->pid); });
    file.commit();
    if (has_stats) write_stats(records, files, spec.file, ranked_names(statistics, spec.table));
    totals.push_back({spec.title, spec.table, &statistics[spec.table].total});
  }
  write_agents(records, files);
  if (has_stats) write_stats(records, files, "domain", ranked(totals));
}

}  // namespace furrow::rocprofv3
