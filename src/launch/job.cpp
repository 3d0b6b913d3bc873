#include "launch/job.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <sstream>

#include "base/error.h"
#include "trace/format.h"
#include "trace/payload.h"

namespace furrow::launch {
namespace {

std::string value_of(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

// MPICH's launcher names no job, but each rank inherits its node's line to the one `mpiexec`.
// Asking PMI for the job's name would change how the launcher takes the rank's exit.
std::optional<uint16_t> port_of_hydra() {
  const uint32_t fd = number_in_variable("HYDI_CONTROL_FD");
  sockaddr_in6 peer{};
  socklen_t bytes = sizeof peer;
  if (fd == Rank::kNone ||
      getpeername(static_cast<int>(fd), reinterpret_cast<sockaddr*>(&peer), &bytes) != 0 ||
      (peer.sin6_family != AF_INET && peer.sin6_family != AF_INET6)) {
    return std::nullopt;
  }
  static_assert(offsetof(sockaddr_in6, sin6_port) == offsetof(sockaddr_in, sin_port));
  return peer.sin6_port;
}

}  // namespace

void disown_interactive_step() {
  const char* step = std::getenv("SLURM_STEP_ID");
  // The tasks of an srun in that shell inherit its variable, but not its terminal.
  if (step != nullptr && std::getenv("SLURM_PTY_PORT") != nullptr &&
      (isatty(STDIN_FILENO) == 1 || isatty(STDERR_FILENO) == 1)) {
    setenv(kShellStepVariable, step, 1);
  }
}

uint64_t launch_identity() {
  const Launcher& launcher = *launcher_in_environment();
  trace::PayloadWriter facts;
  facts.number(rank_given_by(launcher).of);
  if (const std::string named = value_of("FURROW_JOB"); !named.empty()) {
    return trace::checksum(facts.text(named).bytes());
  }
  std::istringstream variables(launcher.job);
  for (std::string variable; variables >> variable;) facts.text(value_of(variable.c_str()));

  const std::string_view kind = launcher.number;
  if (kind == "PMI_RANK") {
    const std::optional<uint16_t> port = port_of_hydra();
    port ? facts.number(*port) : facts.text(value_of("SLURM_STEP_ID"));
  } else if (kind == "RANK" && job_is_on_one_node()) {
    // torchrun's ids repeat, but not its folder of logs, which has RUN/ATTEMPT/RANK/error.json.
    const std::filesystem::path errors = value_of("TORCHELASTIC_ERROR_FILE");
    facts.text(errors.parent_path().parent_path().native());
  }
  if (kind == "RANK") facts.text(value_of("TORCHELASTIC_RESTART_COUNT"));
  return trace::checksum(facts.bytes());
}

bool job_is_on_one_node() {
  const Launcher& launcher = *launcher_in_environment();
  if (std::string_view(launcher.number) == "SLURM_PROCID") {
    return number_in_variable("SLURM_STEP_NUM_NODES") == 1;
  }
  return number_in_variable(launcher.on_this_node) == rank_given_by(launcher).of;
}

// In hexadecimal, which every launcher passes on unharmed.
std::string Invitation::for_environment() const {
  trace::PayloadWriter payload;
  payload.number(trace::kFormatVersion).number(job).texts(options);
  std::string terms;
  for (const char byte : payload.bytes())
    terms += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  return terms + ":" + std::filesystem::read_symlink("/proc/self/exe").string();
}

Invitation Invitation::from_terms(std::string_view terms) {
  std::string bytes;
  for (; terms.size() >= 2; terms.remove_prefix(2)) {
    uint8_t byte = 0;
    std::from_chars(terms.begin(), terms.begin() + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  try {
    trace::PayloadReader in(bytes);
    if (in.number() != trace::kFormatVersion) throw trace::Malformed();
    Invitation invitation{in.number(), {}};
    invitation.options.resize(in.count());
    for (std::string& option : invitation.options) option = in.text();
    return invitation;
  } catch (const trace::Malformed&) {
    throw Error("this node has another release of Furrow; install the same on all");
  }
}

}  // namespace furrow::launch
