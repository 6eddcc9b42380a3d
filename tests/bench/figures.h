#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/process.h"

namespace holdfast::testing {

double median(std::vector<double> values);
double milliseconds_taken(const std::function<void()>& work);

/// Each call runs the command, which must succeed, and gives the milliseconds that it took.
std::function<double()> timed_run(const Words& command);

/// By the clock that bash's $EPOCHREALTIME reads.
double seconds_since_the_epoch();

/// Runs each of `rivals` once a round, so that a slow spell of the machine hits them alike. The first round
/// only warms up. Gives each one's median.
std::vector<double> medians_in_turn(int rounds, const std::vector<std::function<double()>>& rivals);

/// Of the largest process in the command's tree.
double peak_mebibytes(const Words& command, const ProcessOptions& options = {});

void print_figure(const std::string& label, double value, const std::string& unit);

void print_count(const std::string& label, std::int64_t count, const std::string& unit = "");
void print_answer(const std::string& label, bool yes);

/// A figure with a target. Missing it is reported, and is no failure.
void print_against_target(const std::string& label, double value, const std::string& unit, double at_most);

}  // namespace holdfast::testing
