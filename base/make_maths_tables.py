#!/usr/bin/python3
"""Prints maths_tables.hpp, from series summed to 450 digits. usage: base/make_maths_tables.py > base/maths_tables.hpp"""

import math
import re
import textwrap
from collections.abc import Iterable
from decimal import Decimal, getcontext

getcontext().prec = 450
NEGLIGIBLE = Decimal(10) ** -440
ONE = Decimal(1)
LN2 = Decimal(2).ln()


def arc_tangent(x: Decimal) -> Decimal:
    if x > 0.1:
        return 2 * arc_tangent(x / (1 + (1 + x * x).sqrt()))
    total, power, degree = Decimal(0), x, 1
    while abs(power) > NEGLIGIBLE:
        total, power, degree = total + power / degree, -power * x * x, degree + 2
    return total


def sine(x: Decimal) -> Decimal:
    total, term, degree = Decimal(0), x, 1
    while abs(term) > NEGLIGIBLE:
        total, term, degree = total + term, -term * x * x / (degree + 1) / (degree + 2), degree + 2
    return round(total, 100)


PI = 4 * arc_tangent(ONE)


def parts(value: Decimal, *places: int) -> list[float]:
    """Doubles that add up to the value. Each but the last ends at the given binary place."""
    if not places:
        return [float(value)]
    first = math.ldexp(round(value * 2 ** places[0]), -places[0])
    return [first, *parts(value - Decimal(first), *places[1:])]


def pair(value: Decimal, bits: int = 53) -> list[float]:
    return parts(value, bits - math.frexp(value)[1])


def braces(numbers: Iterable[float], *more: str) -> str:
    texts = [re.sub(r"\.?0*p", "p", number.hex()) if number else "0" for number in numbers]
    return "{" + ", ".join([*texts, *more]) + "}"


def logarithm_row(index: int) -> list[float]:
    """Row 75 is that of 1. The inverse is so short that its product with a number of the row, less 1, is a double."""
    grain = 128 if index < 75 else 256
    centre = 1 + (index - 75) * (ONE / 256 if index < 75 else ONE / 128)
    inverse = round(grain / centre) * ONE / grain
    return [float(inverse), *parts(-inverse.ln(), 42)]


def taylor_row(value: Decimal, slope: list[Decimal]) -> str:
    """Integrates the series of a function's slope."""
    return braces(pair(value) + pair(slope[0], 26), braces(float(slope[n] / (n + 1)) for n in range(1, 9)))


def arc_tangent_row(x: Decimal) -> str:
    """The slope s satisfies (1 + x^2) s = 1."""
    slope = [Decimal(0), 1 / (1 + x * x)]
    for _ in range(8):
        slope.append(-(2 * x * slope[-1] + slope[-2]) / (1 + x * x))
    return taylor_row(arc_tangent(x), slope[1:])


def arc_sine_row(x: Decimal) -> str:
    """The slope s satisfies (1 - x^2) s' = x s."""
    slope = [Decimal(0), 1 / (1 - x * x).sqrt()]
    for n in range(8):
        slope.append(((2 * n + 1) * x * slope[-1] + n * slope[-2]) / (n + 1) / (1 - x * x))
    return taylor_row(arc_tangent(x * slope[1]), slope[1:])


def table(declaration: str, rows: Iterable[str]) -> str:
    lines = textwrap.fill(", ".join(rows), 120, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
    return f"inline constexpr {declaration}[] = {{\n{lines}}};"


print(f"""// Made by make_maths_tables.py; do not edit it.
// clang-format off
#pragma once

#include <cstdint>

#include "base/double_pairs.hpp"

namespace bide::base::maths_tables {{

inline constexpr Pair half_pi{braces(pair(PI / 2))};

// The leading parts of these are short, so that their products with a count of steps are exact.
inline constexpr Pair ln2{braces(parts(LN2, 42))};
inline constexpr Pair exponent_step{braces(parts(LN2 / 128, 42))};
inline constexpr double angle_step[]{braces(parts(PI / 128, 35, 65))};

// The bits of 1 / (2 pi), from 64 places before the point.
{table("uint64_t turns_in_a_radian", (hex(int(2 ** (64 * word) / (2 * PI)) % 2**64) for word in range(20)))}

// 2^(index / 128).
{table("Pair powers_of_two", (braces(pair((LN2 * index / 128).exp())) for index in range(128)))}

// sin(index * pi / 128), with a high part of 26 bits.
{table("Pair sines", (braces(pair(sine(PI * index / 128), 26)) for index in range(256)))}

// For numbers from 0.705 to 1.41: roughly the inverse, and minus the logarithm of that, which ends where ln2.high does.
struct Logarithm {{ double inverse, high, low; }};
{table("Logarithm logarithms", (braces(logarithm_row(index)) for index in range(128)))}

// Taylor series about index / 64. The high part of the slope has 26 bits.
struct Series {{ double high, low, slope_high, slope_low, rest[8]; }};
{table("Series arc_tangents", (arc_tangent_row(ONE * index / 64) for index in range(65)))}
{table("Series arc_sines", (arc_sine_row(ONE * index / 64) for index in range(33)))}

}}  // namespace bide::base::maths_tables""")
