#include "record/launch/job.h"

#include <sys/socket.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/error.h"
#include "trace/format/format.h"
#include "trace/format/payload.h"

namespace furrow::launch {
namespace {

// MPICH's launcher names no job, but its daemon on each node is told where the one `mpiexec`
// listens. Asking PMI for the job's name would change how the launcher takes the rank's exit.
std::optional<std::string> address_of_hydra() {
  ucred daemon{};
  socklen_t bytes = sizeof daemon;
  if (getsockopt(line_to_launcher(), SOL_SOCKET, SO_PEERCRED, &daemon, &bytes) != 0)
    return std::nullopt;
  std::ifstream command(fmt::format("/proc/{}/cmdline", daemon.pid));
  for (std::string word; std::getline(command, word, '\0');) {
    if (word == "--control-port" && std::getline(command, word, '\0')) return word;
  }
  return std::nullopt;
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
  if (const std::string_view named = text_in_variable("FURROW_JOB"); !named.empty()) {
    return trace::checksum(facts.text(named).bytes());
  }
  std::istringstream variables(launcher.job);
  for (std::string variable; variables >> variable;) facts.text(text_in_variable(variable.c_str()));

  const std::string_view kind = launcher.number;
  if (kind == "PMI_RANK") {
    facts.text(address_of_hydra().value_or(std::string(text_in_variable("SLURM_STEP_ID"))));
  } else if (kind == "RANK" && job_is_on_one_node()) {
    // torchrun's ids repeat, but not its folder of logs, which has RUN/ATTEMPT/RANK/error.json.
    const std::filesystem::path errors = text_in_variable("TORCHELASTIC_ERROR_FILE");
    facts.text(errors.parent_path().parent_path().native());
  }
  if (kind == "RANK") facts.text(text_in_variable("TORCHELASTIC_RESTART_COUNT"));
  return trace::checksum(facts.bytes());
}

int line_to_launcher() {
  const uint32_t fd = number_in_variable("PMI_FD");
  return fd == Rank::kNone ? -1 : static_cast<int>(fd);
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
