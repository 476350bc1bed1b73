#pragma once

namespace tenfill::cli {

/// From now on, a signal that ends the program first removes its temporary files.
void clean_up_on_signals();

/// From now on, the first Ctrl-C or SIGTERM only makes `interrupted` true. A second one ends the
/// program, as any does before this call.
void catch_interrupts();

bool interrupted();

/// Notes that an interrupt has cut the command's work short.
void note_cut_short();

/// Of a command that has not failed: 0 or, if it was cut short, 128 plus the signal.
int final_status();

}  // namespace tenfill::cli
