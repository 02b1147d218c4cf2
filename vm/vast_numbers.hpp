#pragma once

// Exact work on Numbers far past 2^53, on which the standard library can take the time of hundreds of steps.
namespace bide::vm {

// What std::fmod gives.
double remainder_of(double left, double right);

// Writes all the digits of a finite Number of 2^53 or more, and gives their end. There are at most 309.
char* write_vast(char* output, double number);

}  // namespace bide::vm
