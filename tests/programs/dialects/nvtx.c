#define _GNU_SOURCE
#include <math.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

#ifndef NVTX_NO_IMPL
#include <nvtx3/nvToolsExtCounters.h>
#endif

#define SHOW(level) printf("%d ", level)

static nvtxEventAttributes_t named(const char* name) {
  return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                 .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                 .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                 .message.ascii = name};
}

static int push_in(nvtxDomainHandle_t domain, const char* name) {
  const nvtxEventAttributes_t attributes = named(name);
  return nvtxDomainRangePushEx(domain, &attributes);
}

static void* end_range(void* id) {
  nvtxRangeEnd(*(nvtxRangeId_t*)id);
  return NULL;
}

static void forms(void) {
  nvtxEventAttributes_t wide = named(NULL);
  const nvtxEventAttributes_t plain = named("Ex");
  wide.messageType = NVTX_MESSAGE_TYPE_UNICODE;
  wide.message.unicode = L"Ex W";

  SHOW(nvtxRangePushA("A"));
  SHOW(nvtxRangePushW(L"W \u00e9\u6e29\U0001f600"));
  SHOW(nvtxRangePushEx(&plain));
  SHOW(nvtxRangePushEx(&wide));
  for (int level = 0; level < 5; ++level) SHOW(nvtxRangePop());

  nvtxMarkA("mark A");
  nvtxMarkW(L"mark W");
  nvtxMarkEx(&plain);
  nvtxRangeId_t ids[] = {nvtxRangeStartA("start A"), nvtxRangeStartW(L"start W"),
                         nvtxRangeStartEx(&wide)};
  pthread_t thread;
  pthread_create(&thread, NULL, end_range, &ids[0]);
  pthread_join(thread, NULL);
  nvtxRangeEnd(ids[2]);
}

static void domains(void) {
  const nvtxDomainHandle_t one = nvtxDomainCreateA("one"), two = nvtxDomainCreateW(L"two");
  for (int round = 0; round < 3; ++round) {
    SHOW(push_in(one, "same"));
    SHOW(push_in(two, "same"));
    SHOW(push_in(NULL, "same"));
    SHOW(push_in(one, "inner"));
    SHOW(nvtxDomainRangePop(one));
    SHOW(nvtxDomainRangePop(one));
    usleep(100);
    SHOW(nvtxDomainRangePop(two));
    usleep(100);
    SHOW(nvtxRangePop());
  }
  nvtxDomainDestroy(one);
}

static void many_domains(void) {
  for (int number = 0; number < 600; ++number) {
    char name[16];
    snprintf(name, sizeof name, "%d", number / 2);
    const nvtxDomainHandle_t domain = nvtxDomainCreateA(name);
    push_in(domain, "same");
    nvtxDomainRangePop(domain);
  }
}

/* One name, so that only the attributes tell the ranges apart. */
static void styles(void) {
  const nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxNameCategoryA(1, "not this domain's");
  nvtxDomainNameCategoryW(domain, 1, L"input");
  nvtxEventAttributes_t attributes = named(NULL);
  attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  attributes.message.registered = nvtxDomainRegisterStringA(domain, "read");
  for (int round = 0; round < 12; ++round) {
    const uint32_t categories[] = {0, 1, 4000000000};
    attributes.category = categories[round % 3];
    attributes.colorType = round % 2 ? NVTX_COLOR_ARGB : NVTX_COLOR_UNKNOWN;
    attributes.color = 0xff00a0ff;
    nvtxDomainRangePushEx(domain, &attributes);
    nvtxDomainRangePop(domain);
  }
}

#define WITH_PAYLOAD(type, member, value)                \
  do {                                                   \
    nvtxEventAttributes_t attributes = named("payload"); \
    attributes.payloadType = NVTX_PAYLOAD_TYPE_##type;   \
    attributes.payload.ullValue = 0xdeadbeefdeadbeef;    \
    attributes.payload.member = value;                   \
    nvtxRangePushEx(&attributes);                        \
    nvtxRangePop();                                      \
    nvtxMarkEx(&attributes);                             \
    attributes.message.ascii = "started";                \
    nvtxRangeEnd(nvtxRangeStartEx(&attributes));         \
  } while (0)

static void payloads(void) {
  WITH_PAYLOAD(UNSIGNED_INT64, ullValue, UINT64_MAX);
  WITH_PAYLOAD(INT64, llValue, INT64_MIN);
  WITH_PAYLOAD(DOUBLE, dValue, 0.1);
  WITH_PAYLOAD(DOUBLE, dValue, INFINITY);
  WITH_PAYLOAD(UNSIGNED_INT32, uiValue, UINT32_MAX);
  WITH_PAYLOAD(INT32, iValue, -2);
  WITH_PAYLOAD(FLOAT, fValue, 1.5f);
}

static pthread_barrier_t turn;
static pid_t worker_id;

static void* wait_for_name(void* unused) {
  worker_id = gettid();
  nvtxMarkA("worker");
  pthread_barrier_wait(&turn);
  pthread_barrier_wait(&turn);
  return unused;
}

static void names(void) {
  pthread_t thread;
  pthread_barrier_init(&turn, NULL, 2);
  pthread_create(&thread, NULL, wait_for_name, NULL);
  pthread_barrier_wait(&turn);
  nvtxNameOsThreadW((uint32_t)worker_id, L"named by main");
  nvtxNameOsThreadA((uint32_t)gettid(), "main itself");
  pthread_barrier_wait(&turn);
  pthread_join(thread, NULL);

  nvtxResourceAttributes_t resource = {.version = NVTX_VERSION,
                                       .size = NVTX_RESOURCE_ATTRIB_STRUCT_SIZE,
                                       .identifierType = NVTX_RESOURCE_TYPE_GENERIC_HANDLE,
                                       .identifier.ullValue = 0x1234,
                                       .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                       .message.ascii = "queue"};
  nvtxDomainResourceDestroy(nvtxDomainResourceCreate(NULL, &resource));
}

static void push_and_pop(const void* attributes) {
  nvtxRangePushEx(attributes);
  nvtxRangePop();
}

static void bad_input(void) {
  const size_t page = (size_t)getpagesize();
  char* memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + page, page, PROT_NONE);
  const uint16_t older[] = {1, 8, 7, 0};
  push_and_pop(memcpy(memory + page - sizeof older, older, sizeof older));

  struct {
    nvtxEventAttributes_t known;
    char more[64];
  } newer = {named("newer"), {1}};
  newer.known.version = 9;
  newer.known.size = sizeof newer;
  push_and_pop(&newer);

  push_and_pop(NULL);
  nvtxEventAttributes_t odd = named("odd payload");
  odd.payloadType = 77;
  push_and_pop(&odd);
  odd = named("unread");
  odd.messageType = 77;
  push_and_pop(&odd);
  odd.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  odd.message.registered = NULL;
  push_and_pop(&odd);

  const wchar_t not_unicode[] = {'a', 0xd800, 0x110000, -1, 0};
  nvtxMarkW(not_unicode);
  nvtxMarkW(NULL);
  wchar_t* huge = calloc(100000, sizeof *huge);
  for (int at = 0; at < 99999; ++at) huge[at] = 0x1f600;
  nvtxMarkW(huge);
  free(huge);
  nvtxRangeEnd(12345);
  nvtxDomainRangePop(nvtxDomainCreateA(NULL));
}

static void across_fork(void) {
  const nvtxRangeId_t id = nvtxRangeStartA("parent's");
  nvtxRangePushA("outer");
  if (fork() == 0) {
    nvtxRangePushA("outer");
    nvtxRangePop();
    nvtxRangePop();
    nvtxRangeEnd(id);
    _exit(0);
  }
  wait(NULL);
  nvtxRangePop();
  nvtxRangeEnd(id);
}

static void counters(void) {
#ifndef NVTX_NO_IMPL
  const nvtxDomainHandle_t domain = nvtxDomainCreateA("heap");
  const nvtxCounterAttr_t attributes = {.structSize = sizeof attributes, .name = "bytes"};
  const uint64_t id = nvtxCounterRegister(domain, &attributes);
  nvtxCounterSampleInt64(domain, id, -5);
  nvtxCounterSampleFloat64(domain, id, 2.5);
  nvtxCounterSampleInt64(domain, id + 1, 1);
  nvtxCounterSample(domain, id, &id, sizeof id);
#endif
}

int main(int argc, char** argv) {
  const struct scenario all[] = {SCENARIO(forms),        SCENARIO(domains),
                                 SCENARIO(many_domains), SCENARIO(styles),
                                 SCENARIO(payloads),     SCENARIO(names),
                                 SCENARIO(bad_input),    SCENARIO(across_fork),
                                 SCENARIO(counters),     {0}};
  (void)argc;
  return run_scenarios(all, argv + 1);
}
