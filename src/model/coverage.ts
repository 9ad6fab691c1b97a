import type { Field } from './values.js';

/** A value that a rule or the forecast needed, and that the configuration does not settle. */
export interface UnknownValue {
  readonly source: string;
  readonly address: string;
  /** `null` when it is unknown which instances the action has, or what AWS has of it. */
  readonly field: Field | null;
  /** Such as "for_each needs var.schedules". Reports give one line to all entries that need the same. */
  readonly reason: string;
  /** A sentence on how to make it known, where there is a way. */
  readonly remedy?: string;
}

/** Something that may hold scheduled actions, and that the scan did not look into. */
export interface UnreadPath {
  /** The folder or state that it belongs to. */
  readonly path: string;
  /** What it is, such as "a Pulumi project". Reports give one line to all entries with the same reason. */
  readonly reason: string;
  /** Tells apart the entries of one path: a module call's address, a workspace's name or a resource type. */
  readonly name?: string;
  /** Set for a module call that is given something with the look of a schedule. Such entries come first. */
  readonly passesSchedule?: true;
  /** The command that resolves it, where there is one. */
  readonly command: string | null;
}

/** The reason given for a workspace that a folder's tool lists, and that was not scanned. */
export const OTHER_WORKSPACE = 'another workspace';
/** The same for a stack of a Pulumi project. */
export const OTHER_STACK = 'another stack';

/** What a scan saw and what it could not, so that "No findings" is never taken for more than it is. */
export interface Coverage {
  /** How many scheduled actions were judged. */
  readonly actions: number;
  readonly unknown: readonly UnknownValue[];
  readonly unread: readonly UnreadPath[];
  /** Set by `--strict`, under which any entry above makes the scan incomplete. */
  readonly strict?: true;
}

/** What one state and its configuration add to a scan's coverage. */
export interface BlindSpots {
  readonly unknown: readonly Omit<UnknownValue, 'source'>[];
  readonly unread: readonly UnreadPath[];
}

export function hasBlindSpots({ unknown, unread }: BlindSpots): boolean {
  return unknown.length + unread.length > 0;
}
