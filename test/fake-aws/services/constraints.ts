import { AwsError } from '../call.js';

export function invalid(message: string): AwsError {
  return new AwsError('ValidationException', message);
}

/** Refuses a member in the words that AWS uses for the constraints of its models. */
export function demand(holds: boolean, member: string, value: string | number | undefined): void {
  if (!holds)
    throw invalid(
      `1 validation error detected: Value '${value ?? null}' at '${member}' failed to satisfy constraint`,
    );
}

export function demandName(name = ''): void {
  demand(/^[\w.-]{1,64}$/.test(name), 'name', name);
}

export function demandRange(member: string, value: number | undefined, least: number, most: number): void {
  demand(value === undefined || (value >= least && value <= most), member, value);
}

export function demandOneOf(member: string, value: string | undefined, allowed: readonly string[]): void {
  demand(value === undefined || allowed.includes(value), member, value);
}
