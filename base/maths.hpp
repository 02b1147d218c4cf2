// The functions whose last bit differs between C libraries. These give the same bits everywhere, within 0.6 of a unit
// in the last place, and treat zeros, infinities and NaN as C does. Replays depend on every bit that they give.
#pragma once

#include <cmath>

namespace bide::base {

double exp(double x);
double log(double x);
double pow(double x, double y);
double sin(double x);
double cos(double x);
double tan(double x);
double asin(double x);
double acos(double x);
double atan2(double y, double x);

// A half goes away from zero. MinGW's own rounds 0.49999999999999994 up.
double round(double x);

// Unoptimised, MinGW calls its own library, which rounds twice.
inline double sqrt(double x) {
#if defined(__GNUC__) && defined(__MINGW32__) && defined(__SSE2__)
    __asm__("sqrtsd %0, %0" : "+x"(x));
    return x;
#else
    return std::sqrt(x);
#endif
}

}  // namespace bide::base
