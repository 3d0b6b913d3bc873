#include "record/launch/sampler_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <tuple>

#include "base/process_status.h"
#include "common/discovery/system_files.h"
#include "common/ring/named_readers.h"
#include "record/launch/installation.h"

namespace furrow::launch {
namespace {

constexpr std::string_view kFinish = "finish";

// On a machine whose cores are all busy, a short slice lets it run as soon as it wakes. It gets no
// larger share of the time. See sched_setattr(2); kernels before 6.12 ignore it.
void ask_for_short_slices() {
  struct {
    uint32_t size = sizeof(*this);
    uint32_t policy = SCHED_OTHER;
    uint64_t flags = 0;
    int32_t nice = ::nice(0);
    uint32_t priority = 0;
    uint64_t slice_ns = 200'000;
    std::array<uint64_t, 2> deadline{};
  } const wanted;
  if (sched_getscheduler(0) == SCHED_OTHER) syscall(SYS_sched_setattr, 0, &wanted, 0);
}

void sample(const collector::SessionFolder& session, uint32_t rate, Channel& supervisor) {
  sampler::Target target;
  const std::optional<std::string> order = supervisor.receive(true);
  if (!order || order->size() != sizeof target) return;
  std::memcpy(&target, order->data(), sizeof target);
  ask_for_short_slices();

  sampler::Sampler sampler(session.path(), session.control(), preload_library(), rate, target);
  while (session.control().closed == 0) {
    if (!supervisor.is_closed()) {
      if (sampler.work(supervisor.fd()) && supervisor.receive(false)) break;
    } else if (ProcessStatus(target.program).is_alive() && target.is_new) {
      sampler.work(-1);
    } else {
      break;
    }
  }
  sampler.finish();
  supervisor.send(kFinish);
  _exit(0);  // with no time spent on taking it all apart
}

}  // namespace

SamplerProcess::SamplerProcess(collector::SessionFolder& session, uint32_t rate, bool is_rank)
    : session_(session), helper_("furrow-sample", {}, [&](Channel& supervisor) {
        settle_in(is_rank);
        sample(session, rate, supervisor);
      }) {
  session.control().sampler = helper_.pid();
  if (system_files::text_of("/proc/sys/kernel/yama/ptrace_scope").starts_with('1')) {
    // Written out, so that a process that maps it cannot find the memory used up.
    std::ignore = File::open(session.path() / ring::kNamedReadersFile, O_WRONLY | O_CREAT, 0600)
                      .write(std::string(sizeof(ring::NamedReaders), '\0'));
    session.control().settings.reader = helper_.pid();
  }
}

void SamplerProcess::start(sampler::Target target) {
  helper_.channel().send(trace::bytes_of(target));
}

void SamplerProcess::finish() {
  constexpr int kPatienceMs = 30'000;
  Channel& channel = helper_.channel();
  channel.send(kFinish);
  pollfd line{channel.fd(), POLLIN, 0};
  for (int waited_ms = 0; waited_ms < kPatienceMs && poll(&line, 1, kLookEveryMs) == 0;
       waited_ms += kLookEveryMs)
    helper_.continue_if_stopped();
  const std::optional<std::string> answer = channel.receive(false);
  if (answer == kFinish) return;

  const bool has_died = channel.is_closed();
  kill(helper_.pid(), SIGKILL);
  const int status = helper_.join();
  std::string cause = answer.value_or("it did not answer");
  if (has_died && WIFSIGNALED(status)) cause = strsignal(WTERMSIG(status));
  session_.control().remark(Notice::kNotSampled, "to the end, since the sampler failed: " + cause);
}

}  // namespace furrow::launch
