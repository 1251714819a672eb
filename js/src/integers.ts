/** Exact integer arithmetic that BigInt lacks. Divisors are positive. */

export const min = (a: bigint, b: bigint) => (a < b ? a : b);
export const max = (a: bigint, b: bigint) => (a > b ? a : b);
export const abs = (a: bigint) => (a < 0n ? -a : a);
export const clamp = (a: bigint, low: bigint, high: bigint) => max(low, min(a, high));
export const mod = (a: bigint, b: bigint) => ((a % b) + b) % b;
export const floorDiv = (a: bigint, b: bigint) => (a < 0n ? a - b + 1n : a) / b;
export const ceilDiv = (a: bigint, b: bigint) => -floorDiv(-a, b);
export const floor = (a: number) => BigInt(Math.floor(a));
export const product = (factors: bigint[]) => factors.reduce((a, b) => a * b, 1n);
