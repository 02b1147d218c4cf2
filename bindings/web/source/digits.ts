// Numbers as `std::to_chars` writes them, for module/digits.cpp.

export function shortestScientific(number: number): string {
    return number.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
}

export function shortestFixed(number: number): string {
    if (Number.isInteger(number)) return BigInt(number).toString();
    const [digits = "", exponent] = String(number).split("e-");
    return exponent === undefined ? digits : `0.${"0".repeat(Number(exponent) - 1)}${digits.replace(".", "")}`;
}
