import type { Problem } from './errors.js';
import type { Finding } from './finding.js';
import type { Location } from './location.js';
import type { Tool } from './resource.js';
import type { StateFormat } from './state.js';
import type { Subject } from './subject.js';

/** Where live values came from. Writing to AWS is possible only with `aws`. */
export type LiveMode = 'aws' | 'recording' | 'offline';

/** One state as a scan leaves it for the planner. */
export interface ScannedState {
  readonly source: string;
  readonly location: Location;
  readonly format: StateFormat;
  readonly tool: Tool;
  readonly readOnly: Problem | null;
  /** SHA-256 of the state's bytes. Empty unless the scan was made for a plan. */
  readonly hash: string;
  /** Every relevant resource, whether or not the filters selected it. */
  readonly subjects: readonly Subject[];
  readonly findings: readonly Finding[];
}

/** Whether the state came from stdin or a Pulumi export, and so may be older than the real state. */
export function isCopy({ location, format }: Pick<ScannedState, 'location' | 'format'>): boolean {
  return location.type === 'stdin' || (format === 'pulumi-export' && location.type !== 'pulumi-cli');
}
