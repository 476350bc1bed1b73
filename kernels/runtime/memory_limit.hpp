#pragma once

namespace tenfill {

/// The bytes that a process may hold: the machine's memory, or less under a control group's limit.
/// Processes on one machine share them.
double machine_memory();

/// What `ulimit -v` and `ulimit -d` leave this process beyond what it has mapped; else infinity.
double address_space_left();

}  // namespace tenfill
