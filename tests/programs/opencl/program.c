/* OpenCL scenarios, one for each argument. What they print does not change from run to run, but for
 * the times that the planted faults measure. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <inttypes.h>
#include <pthread.h>
#include <rocprofiler-sdk-roctx/roctx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHOW(call) printf("%s: %ld\n", #call, (long)(call))
#define CHECK(call) check(call, #call)
#define MADE(call)             \
  ({                           \
    __auto_type made = (call); \
    check(!made, #call);       \
    made;                      \
  })

enum { kKiB = 1024, kMiB = 1024 * 1024 };

static cl_platform_id platform;
static cl_device_id devices[2];
static cl_uint device_count;
static cl_context context;

static void check(cl_int status, const char* what) {
  if (status == CL_SUCCESS) return;
  printf("%s failed with %d\n", what, status);
  exit(3);
}

static cl_command_queue make_queue(int device, cl_command_queue_properties flags) {
  return MADE(clCreateCommandQueue(context, devices[device], flags, NULL));
}

static cl_mem make_buffer(size_t bytes) {
  return MADE(clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL));
}

/* The one kernel that needs compiling, always with the same size of work-group. */
static const size_t kGrid[] = {64, 4, 1}, kGroup[] = {16, 2, 1};

static cl_kernel make_count(cl_mem counters) {
  const char* source =
      "kernel void count(global int* counters, local int* spare) {"
      "  ++counters[get_global_id(1) * get_global_size(0) + get_global_id(0)]; }";
  cl_program program = MADE(clCreateProgramWithSource(context, 1, &source, NULL, NULL));
  CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = MADE(clCreateKernel(program, "count", NULL));
  CHECK(clSetKernelArg(kernel, 0, sizeof counters, &counters));
  CHECK(clSetKernelArg(kernel, 1, 512, NULL));
  CHECK(clReleaseProgram(program));
  return kernel;
}

static void launch(cl_command_queue queue, cl_kernel kernel, cl_event* event) {
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, kGrid, kGroup, 0, NULL, event));
}

/* A native kernel that sleeps, so that it takes its time on a busy machine too. */
static void nap(void* ms) {
  if (*(int*)ms != 0) usleep(*(int*)ms * 1000);
}

static cl_event busy(cl_command_queue queue, int ms, cl_event after) {
  cl_event event;
  CHECK(clEnqueueNativeKernel(queue, nap, &ms, sizeof ms, 0, NULL, NULL, after != NULL,
                              after ? &after : NULL, &event));
  return event;
}

static uint64_t stamp(cl_event event, cl_profiling_info which) {
  cl_ulong ns;
  CHECK(clGetEventProfilingInfo(event, which, sizeof ns, &ns, NULL));
  return ns;
}

/* Each step ends with another kind of wait. */
static void work(void) {
  int counters[256] = {0};
  cl_command_queue queue = make_queue(0, 0);
  cl_mem buffer = make_buffer(sizeof counters);
  cl_kernel kernel = make_count(buffer);
  CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof counters, counters, 0, NULL, NULL));
  for (int step = 0; step < 200; ++step) {
    cl_event event;
    roctxRangePushA("step");
    launch(queue, kernel, NULL);
    launch(queue, kernel, &event);
    if (step % 4 == 0) CHECK(clFinish(queue));
    if (step % 4 == 1) CHECK(clWaitForEvents(1, &event));
    if (step % 4 == 2) CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, counters, 0, 0, 0));
    for (cl_int status = CL_QUEUED; step % 4 == 3 && status != CL_COMPLETE; usleep(20))
      CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    roctxRangePop();
    CHECK(clReleaseEvent(event));
  }
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof counters, counters, 0, NULL, NULL));
  printf("counted to %d\n", counters[255]);
  CHECK(clReleaseKernel(kernel));
  CHECK(clReleaseMemObject(buffer));
  CHECK(clReleaseCommandQueue(queue));
}

static void copies(void) {
  static char host[64 * kKiB];
  const size_t zero[3] = {0}, box[] = {5, 3, 2}, patch[] = {5, 3, 1};
  const float colour[4] = {0};
  size_t pitch;
  cl_command_queue q = make_queue(0, 0);
  cl_mem a = make_buffer(4 * kKiB), b = make_buffer(8 * kKiB);
  CHECK(clEnqueueWriteBuffer(q, a, CL_FALSE, 0, 100, host, 0, NULL, NULL));
  CHECK(clEnqueueCopyBuffer(q, a, b, 0, 8, 200, 0, NULL, NULL));
  CHECK(clEnqueueFillBuffer(q, b, "four", 4, 0, 300, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(q, b, CL_TRUE, 0, 400, host, 0, NULL, NULL));
  CHECK(clEnqueueWriteBufferRect(q, a, CL_FALSE, zero, zero, box, 0, 0, 0, 0, host, 0, NULL, NULL));
  CHECK(clEnqueueCopyBufferRect(q, a, b, zero, zero, box, 0, 0, 0, 0, 0, NULL, NULL));
  CHECK(clEnqueueReadBufferRect(q, b, CL_TRUE, zero, zero, box, 0, 0, 0, 0, host, 0, NULL, NULL));
  void* mapped = MADE(clEnqueueMapBuffer(q, a, CL_TRUE, CL_MAP_READ, 8, 500, 0, NULL, NULL, NULL));
  CHECK(clEnqueueUnmapMemObject(q, a, mapped, 0, NULL, NULL));
  CHECK(clEnqueueMigrateMemObjects(q, 2, (cl_mem[]){a, b}, 0, 0, NULL, NULL));

  const cl_image_format rgba = {CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc square = {CL_MEM_OBJECT_IMAGE2D, 16, 16};
  cl_mem c = MADE(clCreateImage(context, CL_MEM_READ_WRITE, &rgba, &square, NULL, NULL));
  cl_mem d = MADE(clCreateImage2D(context, CL_MEM_READ_WRITE, &rgba, 32, 16, 0, NULL, NULL));
  CHECK(clEnqueueWriteImage(q, c, CL_FALSE, zero, patch, 0, 0, host, 0, NULL, NULL));
  CHECK(clEnqueueCopyImage(q, c, d, zero, zero, patch, 0, NULL, NULL));
  CHECK(clEnqueueCopyImageToBuffer(q, c, a, zero, patch, 0, 0, NULL, NULL));
  CHECK(clEnqueueCopyBufferToImage(q, a, c, 0, zero, patch, 0, NULL, NULL));
  CHECK(clEnqueueFillImage(q, d, colour, zero, patch, 0, NULL, NULL));
  CHECK(clEnqueueReadImage(q, d, CL_TRUE, zero, patch, 0, 0, host, 0, NULL, NULL));
  mapped = MADE(clEnqueueMapImage(q, c, CL_TRUE, CL_MAP_READ, zero, patch, &pitch, 0, 0, 0, 0, 0));
  CHECK(clEnqueueUnmapMemObject(q, c, mapped, 0, NULL, NULL));

  char* e = MADE(clSVMAlloc(context, CL_MEM_READ_WRITE, 16 * kKiB, 0));
  char* f = MADE(clSVMAlloc(context, CL_MEM_READ_WRITE, 32 * kKiB, 0));
  CHECK(clEnqueueSVMMemcpy(q, CL_FALSE, e + 100, host, 600, 0, NULL, NULL));
  CHECK(clEnqueueSVMMemcpy(q, CL_FALSE, f, e + 100, 700, 0, NULL, NULL));
  CHECK(clEnqueueSVMMemFill(q, f, "four", 4, 800, 0, NULL, NULL));
  CHECK(clEnqueueSVMMemcpy(q, CL_FALSE, host, f, 900, 0, NULL, NULL));
  CHECK(clEnqueueSVMMap(q, CL_FALSE, CL_MAP_READ, e, 1000, 0, NULL, NULL));
  CHECK(clEnqueueSVMUnmap(q, e, 0, NULL, NULL));
  CHECK(clFinish(q));
  clSVMFree(context, e);
  CHECK(clEnqueueSVMFree(q, 1, (void**)&f, NULL, NULL, 0, NULL, NULL));
  CHECK(clFinish(q));
}

/* The buffer outlives its release, for the sake of its part. */
static void lifetimes(void) {
  const cl_buffer_region half = {0, 2 * kKiB};
  cl_mem whole = make_buffer(4 * kKiB);
  cl_mem part = MADE(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL));
  cl_mem pinned = MADE(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, kKiB, NULL, NULL));
  CHECK(clReleaseMemObject(whole));
  CHECK(clReleaseMemObject(pinned));
  CHECK(clReleaseMemObject(part));
}

static cl_uint event_references(cl_event event) {
  cl_uint count;
  CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL));
  return count;
}

static cl_uint queue_references(cl_command_queue queue) {
  cl_uint count;
  CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_REFERENCE_COUNT, sizeof count, &count, NULL));
  return count;
}

static void examine(cl_command_queue queue) {
  cl_ulong flags, list[8], ns;
  size_t bytes;
  SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
  SHOW(flags);
  SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &bytes));
  for (size_t at = 0; at < bytes / sizeof *list; ++at) SHOW(list[at]);
  SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 1, list, NULL));

  cl_event gate = MADE(clCreateUserEvent(context, NULL));
  cl_event event = busy(queue, 0, gate);
  int ms = 0;
  CHECK(clEnqueueNativeKernel(queue, nap, &ms, sizeof ms, 0, NULL, NULL, 1, &gate, NULL));
  SHOW(event_references(event));
  SHOW(queue_references(queue));
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clFinish(queue));
  /* The driver lets go a little later. What is left is the program's queue and event. */
  while (event_references(event) != 1 || queue_references(queue) != 2) usleep(100);
  SHOW(clReleaseCommandQueue(queue));
  SHOW(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof ns, &ns, NULL));
  SHOW(clReleaseEvent(event));
  SHOW(clReleaseEvent(gate));
}

static void introspect(void) {
  const cl_queue_properties empty[] = {0};
  examine(make_queue(0, 0));
  examine(make_queue(0, CL_QUEUE_PROFILING_ENABLE));
  examine(MADE(clCreateCommandQueueWithProperties(context, devices[0], NULL, NULL)));
  examine(MADE(clCreateCommandQueueWithProperties(context, devices[0], empty, NULL)));
  for (cl_ulong flags = 0; flags < 4; ++flags) {
    const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, flags, 0};
    examine(MADE(clCreateCommandQueueWithProperties(context, devices[0], list, NULL)));
  }
}

/* Switches profiling on and off again, and prints what was there before and whether it works. */
static void switch_profiling(void) {
  cl_command_queue queue = make_queue(0, 0);
  for (int on = 1; on >= 0; --on) {
    cl_ulong old, ns;
    CHECK(clSetCommandQueueProperty(queue, CL_QUEUE_PROFILING_ENABLE, on, &old));
    cl_event event = busy(queue, 0, NULL);
    CHECK(clFinish(queue));
    printf("%d %d\n", (int)old,
           clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof ns, &ns, NULL));
  }
}

/* It is likely to get the address of a released queue. */
static void drivers_queue(void) {
  cl_command_queue old[16];
  for (int at = 0; at < 16; ++at) old[at] = make_queue(0, 0);
  for (int at = 0; at < 16; ++at) CHECK(clReleaseCommandQueue(old[at]));
  __typeof__(&clCreateCommandQueueWithProperties) make = MADE(
      clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandQueueWithPropertiesKHR"));
  const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  cl_command_queue queue = MADE(make(context, devices[0], list, NULL));
  cl_event event = busy(queue, 0, NULL);
  CHECK(clFinish(queue));
  cl_ulong ns;
  SHOW(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof ns, &ns, NULL));
}

/* Prints what the driver says that each kernel lasted. */
static void timed(void) {
  cl_command_queue queue = make_queue(0, CL_QUEUE_PROFILING_ENABLE);
  cl_event events[] = {busy(queue, 30, NULL), busy(queue, 5, NULL)};
  CHECK(clFinish(queue));
  for (int at = 0; at < 2; ++at) {
    printf("%" PRIu64 "\n", stamp(events[at], CL_PROFILING_COMMAND_END) -
                                stamp(events[at], CL_PROFILING_COMMAND_START));
  }
}

static void meet(void* barrier) { pthread_barrier_wait(*(pthread_barrier_t**)barrier); }

/* Two kernels run at once and pass one that was launched before them. */
static void out_of_order(void) {
  static pthread_barrier_t barrier;
  pthread_barrier_t* both = &barrier;
  pthread_barrier_init(both, NULL, 2);
  cl_command_queue queue = make_queue(0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event gate = MADE(clCreateUserEvent(context, NULL)), pair[2];
  busy(queue, 1, gate);
  for (int at = 0; at < 2; ++at)
    CHECK(clEnqueueNativeKernel(queue, meet, &both, sizeof both, 0, 0, 0, 0, 0, &pair[at]));
  CHECK(clWaitForEvents(2, pair));
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clFinish(queue));
}

static void two_devices(void) {
  cl_command_queue second = make_queue(1, 0), first = make_queue(0, 0);
  busy(first, 1, busy(second, 1, NULL));
  busy(first, 1, NULL);
  CHECK(clFinish(first));
}

static void* launch_many(void* queue) {
  for (int count = 1; count <= 2000; ++count) {
    cl_event event = busy(queue, 0, NULL);
    if (count % 7 == 0) CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
  }
  CHECK(clFinish(queue));
  return NULL;
}

static void threads(void) {
  cl_command_queue shared = make_queue(0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  pthread_t all[4];
  for (int at = 0; at < 4; ++at)
    pthread_create(&all[at], NULL, launch_many, at < 3 ? shared : make_queue(0, 0));
  for (int at = 0; at < 4; ++at) pthread_join(all[at], NULL);
}

static void refused(void) {
  char host[8];
  cl_int status;
  cl_event event = NULL;
  cl_command_queue queue = make_queue(0, 0);
  cl_mem buffer = make_buffer(kKiB);
  cl_kernel kernel = make_count(buffer);
  SHOW(clEnqueueNDRangeKernel(queue, kernel, 99, NULL, kGrid, kGroup, 0, NULL, &event));
  SHOW(clEnqueueNDRangeKernel(NULL, kernel, 2, NULL, kGrid, kGroup, 0, NULL, NULL));
  SHOW(clEnqueueReadBuffer(queue, buffer, CL_TRUE, kMiB, sizeof host, host, 0, NULL, &event));
  SHOW(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, 0, 0, NULL, 0, 0, 0, 0, host, 0, 0, 0));
  SHOW(clEnqueueReadImage(queue, NULL, CL_TRUE, NULL, NULL, 0, 0, host, 0, NULL, NULL));
  SHOW(clEnqueueMigrateMemObjects(queue, 2, NULL, 0, 0, NULL, NULL));
  SHOW(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, kMiB, 0, NULL, NULL, &status));
  SHOW(status);
  SHOW(event);
  SHOW(clWaitForEvents(1, NULL));
  SHOW(clWaitForEvents(1, &event));
  SHOW(clCreateBuffer(context, 0, 0, NULL, &status));
  SHOW(status);
  SHOW(clCreateCommandQueue(context, NULL, 0, &status));
  SHOW(status);
  SHOW(clCreateCommandQueueWithProperties(context, devices[0], (cl_ulong[]){7, 7, 0}, &status));
  SHOW(status);
  launch(queue, kernel, NULL);
  SHOW(clFinish(queue));
}

static void failed(void) {
  cl_command_queue queue = make_queue(0, 0);
  cl_event gate = MADE(clCreateUserEvent(context, NULL));
  cl_event event = busy(queue, 0, gate);
  CHECK(clSetUserEventStatus(gate, -1));
  SHOW(clWaitForEvents(1, &event));
  SHOW(event_references(event));
  busy(queue, 0, NULL);
  SHOW(clFinish(queue));
}

/* One kernel finishes, and two wait for a user event that nobody completes. */
static void stuck(void) {
  cl_command_queue queue = make_queue(0, 0);
  busy(queue, 0, NULL);
  CHECK(clFinish(queue));
  busy(queue, 0, MADE(clCreateUserEvent(context, NULL)));
  busy(queue, 0, NULL);
}

static void stand_by(void* unused) {
  puts("ready");
  fflush(stdout);
  for (;;) pause();
}

/* Three kernels finish with no wait to see it, and the fourth never does. */
static void hang(void) {
  cl_command_queue queue = make_queue(0, 0);
  for (int count = 0; count < 3; ++count) busy(queue, 10, NULL);
  CHECK(clEnqueueNativeKernel(queue, stand_by, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
  CHECK(clFinish(queue));
}

static void extension(void) {
  SHOW(!clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueCommandBufferKHR"));
}

/* The planted faults print each command's kind, start and end as the driver gives them. */
static cl_event planted[20000];
static size_t planted_count;

static cl_event plant(cl_event event) { return planted[planted_count++] = event; }

static void print_planted(void) {
  CHECK(clWaitForEvents(planted_count, planted));
  for (size_t at = 0; at < planted_count; ++at) {
    cl_command_type type;
    CHECK(clGetEventInfo(planted[at], CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    printf("%s %" PRIu64 " %" PRIu64 "\n", type == CL_COMMAND_NATIVE_KERNEL ? "kernel" : "copy",
           stamp(planted[at], CL_PROFILING_COMMAND_START),
           stamp(planted[at], CL_PROFILING_COMMAND_END));
  }
}

static void device_idle(void) {
  cl_command_queue queue = make_queue(0, CL_QUEUE_PROFILING_ENABLE);
  for (int step = 0; step < 8; ++step) {
    roctxRangePushA("prepare");
    usleep(step == 0 ? 0 : 40 * 1000);
    roctxRangePop();
    plant(busy(queue, 5, NULL));
    CHECK(clFinish(queue));
  }
  print_planted();
}

static void launch_bound(void) {
  cl_command_queue queue = make_queue(0, CL_QUEUE_PROFILING_ENABLE);
  while (planted_count < 10000) {
    plant(busy(queue, 0, NULL));
    CHECK(clFinish(queue));
  }
  print_planted();
}

static void transfer_bound(void) {
  static char host[32 * kMiB];
  cl_command_queue queue = make_queue(0, CL_QUEUE_PROFILING_ENABLE);
  cl_mem buffer = make_buffer(sizeof host);
  for (int step = 0; step < 20; ++step) {
    cl_event* up = &planted[planted_count++];
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof host, host, 0, NULL, up));
    plant(busy(queue, 1, NULL));
    cl_event* down = &planted[planted_count++];
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof host, host, 0, NULL, down));
  }
  print_planted();
}

#define SCENARIO(name) {#name, name}
static const struct {
  const char* name;
  void (*run)(void);
} kScenarios[] = {
    SCENARIO(work),         SCENARIO(switch_profiling), SCENARIO(copies),
    SCENARIO(lifetimes),    SCENARIO(introspect),       SCENARIO(timed),
    SCENARIO(out_of_order), SCENARIO(two_devices),      SCENARIO(threads),
    SCENARIO(refused),      SCENARIO(failed),           SCENARIO(stuck),
    SCENARIO(hang),         SCENARIO(extension),        SCENARIO(device_idle),
    SCENARIO(launch_bound), SCENARIO(transfer_bound),   SCENARIO(drivers_queue),
};

int main(int argc, char** argv) {
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &device_count));
  context = MADE(clCreateContext(NULL, device_count, devices, NULL, NULL, NULL));
  for (int at = 1; at < argc; ++at) {
    size_t which = 0;
    while (strcmp(kScenarios[which].name, argv[at]) != 0)
      check(++which == sizeof kScenarios / sizeof *kScenarios, argv[at]);
    kScenarios[which].run();
  }
  return 0;
}
