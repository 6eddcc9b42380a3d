// What stands for signals on Windows. Each has the number of the nearest one, and so a Unix shell's exit
// code.
#pragma once

#include <array>

#include "os/interrupts.h"
#include "os/windows/win32.h"

namespace holdfast {

inline constexpr Interrupt console_closed{1};
inline constexpr Interrupt ctrl_c{2};
inline constexpr Interrupt ctrl_break{3};
inline constexpr Interrupt killing{9};
/// It comes from another Holdfast, or from the system as it shuts down.
inline constexpr Interrupt request_to_stop{15};

/// Those that a process can catch.
inline constexpr std::array all_interrupts{console_closed, ctrl_c, ctrl_break, request_to_stop};

/// The name of the event by which one Holdfast sends an interrupt to another.
std::wstring interrupt_event_name(int process, Interrupt interrupt);

bool listens_for_interrupts(int process);

/// False unless that process listens for it.
bool send_interrupt(int process, Interrupt interrupt);

/// Whether this process has ever had one.
bool was_ever_interrupted();

}  // namespace holdfast
