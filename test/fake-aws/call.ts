import type { Region } from './region.js';
import type { World } from './world.js';

export type Input = Record<string, unknown>;

/** One request, logged as it arrives. */
export interface Call {
  /** The name that the request was signed for, which is also the prefix of its IAM actions. */
  service: string;
  operation: string;
  iamAction: string;
  /** Further IAM actions that AWS checks for this request, each with its resource. */
  alsoNeeds?: Record<string, string>;
  account: string;
  region: string;
  /** The ARN of the user or the assumed role. */
  caller: string;
  /** Named as in the SDK. Times are instants. */
  input: Input;
  /** The code of the error that it was answered with. */
  error?: string;
}

export interface Context {
  call: Call;
  region: Region;
  world: World;
}

/** Each operation declares the input that it expects. */
export type Operations = Record<string, (input: never, context: Context) => unknown>;

export class AwsError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly status = 400,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

export function permissionsOf({ iamAction, alsoNeeds = {} }: Call): string[] {
  return [iamAction, ...Object.keys(alsoNeeds)];
}
