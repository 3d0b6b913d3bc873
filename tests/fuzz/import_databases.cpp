// An input is a byte that chooses a reading, and then a file of Nsight Systems' or AMD's.

#include <fmt/core.h>

#include "base/error.h"
#include "fuzz/parsers.h"
#include "fuzz/readings.h"
#include "import/nsight/nsight.h"
#include "import/rocpd/rocpd.h"
#include "import/rocprofv3/rocprofv3.h"
#include "sqlite/store.h"

namespace furrow::fuzz {
namespace {

// Each line is a table and its rows. All are in one process.
constexpr std::string_view kNsightTables = R"sql(
StringIds(id INTEGER PRIMARY KEY, value) (1,'cudaLaunchKernel_v7000'),(2,'_Z1kv'),(3,'MPI_Send'),(4,'poll'),(5,'libc.so.6')
CUPTI_ACTIVITY_KIND_RUNTIME(start,end,globalTid,correlationId,nameId) (10,20,16777217,1,1)
CUPTI_ACTIVITY_KIND_KERNEL(start,end,globalPid,deviceId,streamId,correlationId,mangledName,gridX,blockX) (30,40,16777216,0,7,1,2,4,64)
CUPTI_ACTIVITY_KIND_MEMCPY(start,end,globalPid,streamId,correlationId,copyKind,bytes,srcKind) (40,50,16777216,8,4,1,100,0)
CUPTI_ACTIVITY_KIND_CUDA_EVENT(globalPid,streamId,correlationId,eventId) (16777216,7,2,1)
CUPTI_ACTIVITY_KIND_SYNCHRONIZATION(globalPid,streamId,correlationId,eventId,syncType) (16777216,8,3,1,2)
NVTX_EVENTS(start,end,eventType,text,globalTid,domainId,doubleValue) (5,25,59,'aten::mm, seq = 1, op_id = 2',16777217,0,NULL),(1,NULL,60,'a',16777217,1,0.5),(0,NULL,75,'d',16777217,1,NULL)
MPI_P2P_EVENTS(start,end,globalTid,textId,size) (60,70,16777217,3,8)
MPI_RANKS(globalTid,rank) (16777217,1)
OPENMP_EVENT_KIND_PARALLEL(start,end,globalTid,parallelId) (71,80,16777217,1)
OPENMP_EVENT_KIND_TASK(start,end,globalTid,parallelId,kind) (72,79,16777217,1,2),(72,79,16777218,1,2)
OSRT_API(start,end,globalTid,nameId,callchainId) (81,99,16777217,4,1)
SCHED_EVENTS(start,isSchedIn,globalTid) (0,1,16777217),(82,0,16777217),(98,1,16777217)
COMPOSITE_EVENTS(id INTEGER PRIMARY KEY,start,globalTid) (1,15,16777217),(2,45,16777217)
SAMPLING_CALLCHAINS(id,symbol,module,stackDepth) (2,4,5,0),(1,4,5,0),(1,3,5,1)
)sql";

constexpr std::string_view kRocpdTables = R"sql(
rocpd_string_a(id INTEGER PRIMARY KEY, string) (1,'HIP_RUNTIME_API'),(2,'hipMemcpy'),(3,'MARKER_CORE_RANGE_API')
rocpd_info_process_a(id,pid,start,end,command,extdata) (5,5,1,99,'a b','{"images":[{"start":1,"end":99,"rank":0,"command":["a"]}]}')
rocpd_info_thread_a(id,tid,name) (1,5,'main')
rocpd_info_agent_a(id,type,type_index,name) (1,'GPU',0,'device 0 (gfx90a)')
rocpd_info_queue_a(id,extdata) (1,'{"agent_id":1,"queue":1,"name":"queue 1"}')
rocpd_info_kernel_symbol_a(id,kernel_name,extdata) (1,'_Z1kv.kd','{"kernel_id":3}')
rocpd_event_a(id INTEGER PRIMARY KEY,category_id,stack_id,extdata) (1,1,1,'{}'),(2,3,2,'{"message":"m"}')
rocpd_region_a(pid,tid,start,end,name_id,event_id,extdata) (5,1,10,20,2,1,'{"label":1}'),(5,1,5,25,2,2,'{"unfinished":true,"label":1}')
rocpd_arg_a(event_id,value) (1,'0x10'),(2,'-1')
rocpd_track_a(id,pid,tid,name_id) (1,5,1,3)
rocpd_sample_a(track_id,timestamp,event_id,extdata) (1,12,2,'{"label":2}')
rocpd_pmc_event_a(event_id,pmc_id,value) (2,1,1.5)
rocpd_kernel_dispatch_a(pid,tid,start,end,agent_id,queue_id,kernel_id,event_id,extdata) (5,1,30,40,1,1,1,1,'{"label":1}')
rocpd_memory_copy_a(pid,tid,start,end,dst_agent_id,queue_id,size,event_id,extdata) (5,1,40,50,1,1,8,1,'{"label":1}')
rocpd_memory_allocate_a(pid,tid,start,end,type,size,event_id,extdata) (5,1,60,70,'ALLOC',8,1,'{"label":1}')
)sql";

constexpr std::string_view kOwnLabels = R"sql(
furrow_label_a(id,domain,op,args,shape,role,detail,text) (1,'hip','f','{"correlation":5,"p":2}',0,2,0,'f'),(2,'user','c','{"value":4}',3,0,0,'c')
)sql";

constexpr std::string_view kResults = R"({"rocprofiler-sdk-tool":[{
"metadata":{"pid":5,"init_time":1,"command":["a"],"config":{"mpi_rank":1,"mpi_size":2}},
"agents":[{"id":{"handle":9},"type":2,"logical_node_type_id":0,"name":"gfx90a"}],
"strings":{"marker_api":[{"key":2,"value":"m"}],"buffer_records":[
 {"kind":"HIP_RUNTIME_API","operations":["hipMemcpy"]},
 {"kind":"MARKER_CORE_API","operations":["roctxRangePushA"]}]},
"kernel_symbols":[{"kernel_id":1,"kernel_name":"_Z1kv.kd"}],
"buffer_records":{
 "hip_api":[{"kind":0,"operation":0,"thread_id":5,"correlation_id":{"internal":1},"start_timestamp":10,"end_timestamp":20}],
 "marker_api":[{"kind":1,"operation":0,"thread_id":5,"correlation_id":{"internal":2},"start_timestamp":5,"end_timestamp":25}],
 "kernel_dispatch":[{"correlation_id":{"internal":1},"start_timestamp":30,"end_timestamp":40,
  "dispatch_info":{"agent_id":{"handle":9},"queue_id":{"handle":1},"kernel_id":1}}],
 "memory_copy":[{"start_timestamp":40,"end_timestamp":50,"dst_agent_id":{"handle":9},"bytes":8}],
 "memory_allocation":[{"start_timestamp":60,"end_timestamp":70,"address":"0x10","allocation_size":8}]}}]})";

std::string database_of(std::string_view tables) {
  const std::filesystem::path file = fresh_folder("seed") / "seed.db";
  write_file(file, "");
  sqlite::Store store(file, "cannot write a seed");
  store.run("PRAGMA page_size = 512; PRAGMA synchronous = OFF; BEGIN");
  for (const std::string& line : lines_in(tables.substr(1))) {
    const size_t rows = line.find(") (") + 1;
    store.run(fmt::format("CREATE TABLE {}; INSERT INTO {} VALUES {}", line.substr(0, rows),
                          line.substr(0, line.find('(')), line.substr(rows)));
  }
  store.run("COMMIT");
  return contents_of(file);
}

// False if the file is refused. A trace that an importer has written must open.
bool import_as(const import::Format& format, std::string_view input) {
  const uint8_t reading = take_byte(input);
  const std::filesystem::path folder = fresh_folder("database");
  write_file(folder / "file", input);
  return format.recognises(folder / "file", input) &&
         import_and_read(format, folder / "file", reading);
}

// The file for a few readings, and cut short.
Seeds seeds_from(const import::Format& format, const std::string& file) {
  require(import_as(format, '\0' + file));
  Seeds seeds = {'\0' + file.substr(0, file.size() * 3 / 4)};
  for (int reading = 0; reading < kReadings; reading += 3)
    seeds.push_back(static_cast<char>(reading) + file);
  return seeds;
}

}  // namespace

void parse_nsight(std::string_view input) { import_as(import::kNsightSqlite, input); }
void parse_rocpd(std::string_view input) { import_as(import::kRocpd, input); }
void parse_rocprofv3(std::string_view input) { import_as(import::kRocprofv3Json, input); }

Seeds nsight_seeds() { return seeds_from(import::kNsightSqlite, database_of(kNsightTables)); }

Seeds rocpd_seeds() {
  Seeds seeds = seeds_from(import::kRocpd, database_of(kRocpdTables));
  const std::string own = database_of(fmt::format("{}{}", kRocpdTables, kOwnLabels.substr(1)));
  std::ranges::copy(seeds_from(import::kRocpd, own), std::back_inserter(seeds));
  return seeds;
}

Seeds rocprofv3_seeds() { return seeds_from(import::kRocprofv3Json, std::string(kResults)); }

}  // namespace furrow::fuzz
