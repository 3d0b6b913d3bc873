// An input is a byte that chooses the reading, and a file of Chrome's trace JSON.

#include "fuzz/parsers.h"
#include "fuzz/readings.h"
#include "import/chrome/chrome.h"

namespace furrow::fuzz {

void parse_chrome(std::string_view input) {
  const uint8_t reading = take_byte(input);
  const std::filesystem::path folder = fresh_folder("chrome");
  write_file(folder / "file", input);
  import_and_read(import::kChromeJson, folder / "file", reading);
}

Seeds chrome_seeds() {
  constexpr std::array kFiles = {
      R"json({"distributedInfo":{"rank":1,"world_size":4},"deviceProperties":[{"id":0,"name":"A"}],
"traceEvents":[{"ph":"X","cat":"user_annotation","name":"ProfilerStep#1","pid":5,"tid":5,"ts":0,"dur":90},
{"ph":"X","cat":"python_function","name":"a.py(3): f","pid":0,"tid":5,"ts":1,"dur":95.5},
{"ph":"X","cat":"cpu_op","name":"aten::item","pid":5,"tid":5,"ts":2,"dur":30,"args":{"External id":1,"Input Dims":[[2]],"Seq":4}},
{"ph":"X","cat":"cuda_runtime","name":"hipMemcpy","pid":5,"tid":6,"ts":3,"dur":9,"args":{"External id":1,"correlation":7,"size":"4"}},
{"ph":"X","cat":"gpu_memcpy","name":"Memcpy DtoH","pid":0,"tid":7,"ts":5,"dur":2,"args":{"stream":7,"correlation":7}},
{"ph":"X","cat":"cuda_sync","name":"Stream Wait Event","pid":0,"tid":7,"ts":6,"dur":1,"args":{"stream":7,"wait_on_stream":2,"correlation":8}},
{"ph":"X","cat":"kernel","name":"ncclKernel","pid":0,"tid":7,"ts":40,"dur":20,"args":{"stream":7,"correlation":9,"grid":[1,1,1],"dtype":"Float"}},
{"ph":"i","cat":"cpu_instant_event","name":"[memory]","pid":5,"tid":5,"ts":9,"args":{"Bytes":-8,"Device Type":1,"Device Id":0}}],
"baseTimeNanoseconds":1751410836000000000})json",
      R"json([{"ph":"M","name":"process_name","pid":"a","args":{"name":"rank 2: x"}},
{"ph":"B","name":"f("a")\u00e9","pid":"a","tid":-1,"ts":1e1,"args":{"n":-1,"x":0.5,"detail":"d"}},{"ph":"E","pid":"a","tid":-1,"ts":12},
{"ph":"b","name":"s","id2":{"global":1},"ts":3},{"ph":"e","name":"s","id2":{"global":1},"ts":4},
{"ph":"C","name":"c","ts":5,"args":{"value":nan,"b":"2"}},{"ph":"X","name":"open","ts":6},)json",
      R"json({"otherData":{"command":"a","words":["a"],"start_ns":9,"duration_ns":99000},"traceEvents":[
{"ph":"M","name":"thread_name","pid":1,"tid":1000000002,"args":{"name":"device 0 (gfx): queue 1 (lane 2)"}},
{"name":"parallel @ f (a.c:4)","cat":"openmp","op":"parallel","pid":1,"tid":1,"ts":1,"ph":"X","dur":50,"args":{"team":1,"size":2}},
{"name":"member","cat":"openmp","op":"implicit_task","pid":1,"tid":2,"ts":2,"ph":"b","id":1,"nests":true,"args":{"team":1,"index":1,"size":2,"unfinished":true}},
{"name":"member","cat":"openmp","pid":1,"tid":2,"ts":9,"ph":"e","id":1},
{"name":"MPI_Send","cat":"mpi","pid":1,"tid":1,"ts":60,"ph":"X","dur":5,"args":{"result":0,"correlation":3}},
{"name":"send","cat":"mpi","pid":1,"tid":1,"ts":60,"ph":"i","args":{"bytes":8,"peer":1,"tag":0,"communicator":0,"sequence":0}},
{"name":"k","cat":"kernel","op":"kernel","pid":1,"tid":1000000002,"ts":70,"ph":"X","dur":5,"args":{"range":"r","thread":1,"correlation":3}},
{"name":"fill","cat":"copy","pid":1,"tid":1000000002,"ts":72,"ph":"b","id":2,"args":{"bytes":1}}]})json",
  };
  Seeds seeds;
  for (const char* file : kFiles) {
    for (char reading = 0; reading < kReadings; ++reading)
      seeds.push_back(reading + std::string(file));
  }
  return seeds;
}

}  // namespace furrow::fuzz
