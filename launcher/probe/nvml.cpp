// Reports one device's health through NVML. NVML tells of an Xid only a process that asked before
// the Xid happened, so this process lasts as long as the run.
#include <poll.h>

#include <ctime>

#include "probe/probe.hpp"

namespace kpack::loader {
namespace {

using namespace nvidia;

constexpr long nanoseconds_between_looks = 100'000'000;
constexpr int most_events_at_once = 100;

struct Watched {
  Handle device = nullptr;
  Handle card = nullptr;  // Differs from `device` for a MIG instance.
  Handle events = nullptr;
};

unsigned long milliseconds_now() {
  timespec now{};
  system_call(SYS_clock_gettime, CLOCK_MONOTONIC, address_of(&now));
  return static_cast<unsigned long>(now.tv_sec * 1000 + now.tv_nsec / 1'000'000);
}

// An event has no time of its own, so each is printed with the time at which it was noticed.
void print_xids(const Watched& watched) {
  Event event{};
  for (int count = 0; count < most_events_at_once; ++count) {
    if (watched.events == nullptr || call_quietly(next_event, watched.events, &event, 0) != 0)
      return;
    print_field("xid", static_cast<unsigned long>(event.data), " ", milliseconds_now());
  }
}

void print_count(std::string_view key, int result, const Count& count) {
  if (result == 0) print_field(key, static_cast<unsigned long>(count));
}

// This much tells whether the device is still there.
void print_memory(const Watched& watched) {
  Memory memory{};
  const int result = call(memory_info, watched.device, &memory);
  if (result > 0) print_field("error", printable(result));
  // Only a newer driver can leave out its own reserve, as nvidia-smi then does.
  if (MemoryInDetail detail; result == 0 && call(memory_in_detail, watched.device, &detail) == 0)
    memory.used = detail.used;
  print_count("memory_used", result, memory.used);
  print_count("memory_total", result, memory.total);
}

void print_details(const Watched& watched) {
  Count count = 0;
  print_count("corrected",
              call(ecc_errors, watched.card, corrected_errors, since_driver_load, &count), count);
  print_count("uncorrected",
              call(ecc_errors, watched.card, uncorrected_errors, since_driver_load, &count), count);
  print_count("throttling", call(throttle_reasons, watched.card, &count), count);
  Field field{.id = recovery_action_field};
  if (call(field_values, watched.card, 1, &field) == 0)
    print_count("recovery", field.result, static_cast<unsigned>(field.value));
  static std::array<Process, 1024> processes;
  auto found = static_cast<unsigned>(processes.size());
  if (call(running_processes, watched.device, &found, processes.data()) != 0) found = 0;
  for (std::size_t i = 0; i < found && i < processes.size(); ++i) {
    print_field("process", static_cast<unsigned long>(processes[i].id), " ",
                static_cast<unsigned long>(processes[i].memory));
  }
}

// Returns 0 once the launcher has closed this process's input.
char wait_for_request(const Watched& watched) {
  for (;; print_xids(watched)) {
    pollfd input{0, POLLIN, 0};
    timespec limit{0, nanoseconds_between_looks};
    if (system_call(SYS_ppoll, address_of(&input), 1, address_of(&limit)) > 0) break;
  }
  char request = 0;
  system_call(SYS_read, 0, address_of(&request), 1);
  return request;
}

}  // namespace

void watch_health(const char* device) {
  Watched watched;
  const bool is_uuid = !has_colon(device);
  if (!require(init_nvml) ||
      !require(is_uuid ? handle_by_uuid : handle_by_address, device, &watched.device)) {
    return;
  }
  if (call(card_of_instance, watched.device, &watched.card) != 0) watched.card = watched.device;
  if (call(create_event_set, &watched.events) != 0 ||
      call(register_events, watched.card, xid_events, watched.events) != 0) {
    watched.events = nullptr;
  }
  while (const char request = wait_for_request(watched)) {
    print_xids(watched);
    print_memory(watched);
    if (request == 'F') print_details(watched);
    print_field("done", "");
  }
}

}  // namespace kpack::loader
