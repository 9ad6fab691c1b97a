import type { Field } from './values.js';

/** A value that a rule or the forecast needed, and that the configuration does not settle. */
export interface UnknownValue {
  readonly source: string;
  readonly address: string;
  /** `null` when the gap is not one field: the action's instances are unknown, or its values in AWS are. */
  readonly field: Field | null;
  /** Such as "for_each needs var.schedules". Reports put all entries with the same cause on one line. */
  readonly reason: string;
  /** A sentence on how to make the value known, where there is a way. */
  readonly remedy?: string;
}

/** Something that may hold scheduled actions, and that the scan did not look into. */
export interface UnreadPath {
  /** The folder or state in which it was found. */
  readonly path: string;
  /** What it is, such as "a Pulumi project". Reports give one line to all entries with the same reason. */
  readonly reason: string;
  /** Tells apart the entries of one path: a module call's address, a workspace's name or a resource type. */
  readonly name?: string;
  /** Set for a module call with an argument that looks like a schedule. Such entries come first. */
  readonly passesSchedule?: true;
  /** The command that would let a scan read it, where there is one. */
  readonly command: string | null;
}

/** The reason given for a workspace that a folder's tool lists, and that was not scanned. */
export const OTHER_WORKSPACE = 'another workspace';
/** The reason given for a stack that a Pulumi project has, and that was not scanned. */
export const OTHER_STACK = 'another stack';

/** What a scan checked and what it could not, so that "No findings" is not mistaken for a full all-clear. */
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
