#include "interrupt.hpp"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

#include "tenfill/io.hpp"

namespace tenfill::cli {
namespace {

/// `timeout` signals both the process and its group, so one request can arrive twice. A repeat
/// within this time is such an echo, and must not cost the model.
constexpr std::int64_t kEchoMilliseconds = 200;

constexpr std::int64_t kNever = -1;
std::atomic<std::int64_t> first_interrupt{kNever};
static_assert(decltype(first_interrupt)::is_always_lock_free, "a signal handler writes it");

std::atomic<int> interrupt_signal{SIGTERM};  // In a team, only another rank may have had one.
bool fit_was_cut_short = false;

void end_program(int number) {
  remove_temporary_files();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void on_interrupt(int number) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);  // Unlike std::chrono, safe in a signal handler.
  const std::int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  std::int64_t first = kNever;
  if (first_interrupt.compare_exchange_strong(first, now)) {
    interrupt_signal = number;
  } else if (now - first >= kEchoMilliseconds) {
    end_program(number);
  }
}

}  // namespace

void clean_up_on_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, end_program) == SIG_IGN) std::signal(number, SIG_IGN);  // As by nohup.
  }
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool interrupted() { return first_interrupt != kNever; }

void note_cut_short() { fit_was_cut_short = true; }

int final_status() { return fit_was_cut_short ? 128 + interrupt_signal : 0; }

}  // namespace tenfill::cli
