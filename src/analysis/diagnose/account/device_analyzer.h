#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "analysis/diagnose/account/accounts.h"
#include "analysis/diagnose/account/host_calls.h"
#include "analysis/diagnose/account/plan.h"
#include "analysis/diagnose/samples/share_samples.h"
#include "analysis/reading.h"

namespace furrow::analysis {

// Attributes each instant of each device in one share. It is given devices' queues and the threads
// of their processes. It ignores spans, since work is stored as one only while its queue is busy
// with other work.
class DeviceAnalyzer : public trace::NullConsumer {
 public:
  // The last work to end.
  struct LastWork {
    uint64_t end_ns = 0;
    Handover handover{};
    const trace::Thread* track = nullptr;  // null if there is none
    NamePair key{};
    bool reads_value = false;
  };
  // How far the host would still be ahead of where it is, but for its last wait.
  struct LostLead {
    WaitSite site{};
    uint64_t ns = 0;
  };
  struct Leftover {
    LastWork last;
    LostLead lead{};
  };
  // What a share leaves to the next of its process, by device: a gap belongs where it ends.
  using Leftovers = std::map<int32_t, Leftover>;

  static bool wants(const trace::Thread& thread);

  DeviceAnalyzer(Plan& plan, const trace::Share& share);
  DeviceAnalyzer(const DeviceAnalyzer&) = delete;
  DeviceAnalyzer& operator=(const DeviceAnalyzer&) = delete;

  void reach(uint64_t ns);
  void next_chunk(const trace::Thread& thread);
  void begin(const trace::Thread& thread, trace::Range& range, const trace::Range* parent) {
    current_ == nullptr ? host_.begin(thread, range, parent) : begin_work(thread, range);
  }
  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t depth) {
    current_ == nullptr ? host_.end(thread, range, ending, depth)
                        : end_work(thread, range, ending.ns);
  }

  // Call in the order of the shares.
  Accounts& close(Leftovers& leftovers);

 private:
  enum class Use : uint8_t { kComputing, kCommunication, kCopy };

  // The work of one name, annotation and operator, on one device.
  struct WorkSlot {
    NamePair key;
    const RangeName* its_operator;
    WorkAccount* account;
    KernelSum* of_kind;  // these two are null for a copy
    KernelSum* of_operator;
    Use use;
    Detail detail;
    bool awaits_stream;
    size_t thread_at;  // which argument has the launching thread
  };

  // The start or the end of a kernel or a copy.
  struct Edge {
    uint64_t ns;
    Handover handover;
    const WorkSlot* work;
    const trace::Thread* track;
    bool is_start;
    bool reads_value;  // it copies a few bytes to the host
  };

  // What is left of a gap, once a wait that ends in it has had its part.
  struct RestOfGap {
    Interval time;
    const WorkSlot* next = nullptr;
    uint32_t launcher = 0;
    uint64_t late_ns = 0;
    const RangeName* own_wait = nullptr;  // a call that the program makes itself
    uint64_t after_own_wait_ns = 0;       // of `late_ns`
  };

  struct Device {
    DeviceAccount* account = nullptr;
    trace::Window life{trace::Window::kForever, 0};  // in the whole trace
    std::map<std::tuple<NamePair, const RangeName*, Detail, bool>, WorkSlot> slots;
    std::vector<Edge> edges;
    size_t sorted = 0;
    uint64_t now_ns = 0;
    uint64_t computing = 0;
    std::vector<Edge> communicating;  // the starts of what is running
    std::vector<Edge> copying;
    LastWork last;
    std::optional<Edge> first;  // if the share begins in a gap, the start that ends it
    // Until the share's first wait, the lead is what the share before leaves, so gaps are put off.
    std::optional<LostLead> lead;
    std::vector<RestOfGap> put_off;

    [[nodiscard]] bool is_idle() const {
      return computing == 0 && communicating.empty() && copying.empty();
    }
  };

  WorkSlot& find_slot(const trace::Label& label);
  void add_edge(const trace::Thread& thread, const trace::Range& range, uint64_t ns, bool is_start);
  void begin_work(const trace::Thread& thread, trace::Range& range);
  void end_work(const trace::Thread& thread, const trace::Range& range, uint64_t ns);
  void pass_time(Device& device, uint64_t ns);
  void pass_edge(Device& device, const Edge& edge);
  void add_gap(Device& device, const LastWork& last, const Edge& next, bool is_logged);
  void add_rest(Device& device, RestOfGap gap);
  void add_to_work(WorkAccount& work, const RestOfGap& gap);
  void add_first_gaps(Device& device, Leftover& left);

  Plan& plan_;
  const trace::Share& share_;
  trace::Window window_;
  ShareSamples samples_;
  HostCalls host_;
  Accounts accounts_;
  std::map<int32_t, Device> devices_;
  Device* current_ = nullptr;  // null in a chunk of the host's
  std::vector<Edge> merged_;
};

}  // namespace furrow::analysis
