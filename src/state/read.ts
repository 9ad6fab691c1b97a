import { SchedfixError, type Problem } from '../model/errors.js';
import type { State } from '../model/state.js';
import { count } from '../model/text.js';
import { isUnscheduled } from './attributes.js';
import { decode, type Decoded } from './encoding.js';
import { readDocument } from './formats/detect.js';
import {
  corrupt,
  RESTORE,
  type FoundResource,
  type StateContent,
  type ResourceFilter,
} from './formats/reading.js';
import { parseJson, type JsonNode } from './json/node.js';
import { JsonFault, MAX_DEPTH } from './json/outline.js';
import { isMarkedTorn, tornState } from './torn.js';

/** A state together with the bytes that it was read from. */
export interface ParsedState {
  readonly state: State;
  readonly file: Decoded;
  readonly root: JsonNode | undefined;
  readonly serial: JsonNode | undefined;
  readonly instances: ReadonlyMap<string, FoundResource>;
}

const EMPTY: StateContent = {
  format: 'empty',
  tool: 'terraform',
  lineage: null,
  serial: null,
  readOnly: null,
  instances: [],
};

/**
 * Reduces a state, in any format and encoding, to its relevant resources. The result keeps no hold on
 * `bytes`. A refusal is a `SchedfixError` whose message leaves it to the caller to name the file.
 */
export function readState(bytes: Buffer): State {
  return parseState(bytes).state;
}

export function parseState(bytes: Buffer, isWanted: ResourceFilter = () => true): ParsedState {
  if (isMarkedTorn(bytes)) throw tornState('It');
  const file = decode(bytes);
  const root = file.utf8.length === 0 ? undefined : parseRoot(file.utf8);
  const { instances: found, unjudged = [], ...header } = root ? readDocument(root, isWanted) : EMPTY;

  const instances = new Map<string, FoundResource>();
  for (const instance of found) {
    const { address } = instance;
    instances.set(address, instances.has(address) ? { address, outcome: repeated(address) } : instance);
  }
  const outcomes = Array.from(instances.values(), ({ outcome, line }) =>
    'kind' in outcome && line !== undefined ? Object.assign(outcome, { stateLine: line }) : outcome,
  );
  const state = {
    ...header,
    ...(unjudged.length > 0 && { unjudged }),
    ...(header.prior && { prior: header.prior.filter((one) => !isUnscheduled(one)) }),
    resources: outcomes.filter((outcome) => 'kind' in outcome).filter((one) => !isUnscheduled(one)),
    unreadable: outcomes.filter((outcome) => 'code' in outcome),
  };
  return { state, file, root, instances, serial: header.serial === null ? undefined : root?.get('serial') };
}

function repeated(address: string): Problem {
  return { code: 'unreadable-resource', address, message: `The state holds it more than once. ${RESTORE}` };
}

function parseRoot(utf8: Buffer): JsonNode {
  try {
    return parseJson(utf8);
  } catch (error) {
    throw error instanceof JsonFault ? refusal(utf8, error) : error;
  }
}

function refusal(utf8: Buffer, { reason, offset }: JsonFault): SchedfixError {
  const head = utf8.toString('latin1', 0, 1024);
  if (head.startsWith('PK\x03\x04')) {
    return new SchedfixError(
      'binary-plan',
      'It is a zip file, as a saved Terraform plan is. Scan the output of `terraform show -json PLAN` instead.',
    );
  }
  if (head.startsWith('version https://git-lfs.')) {
    return new SchedfixError(
      'lfs-pointer',
      'It is a Git LFS pointer. Fetch its content with `git lfs pull`.',
    );
  }
  if (reason === 'too-deep') {
    return new SchedfixError(
      'too-deep',
      `It nests deeper than ${count(MAX_DEPTH, 'level')}, the most that schedfix reads. Check that it is the right file.`,
    );
  }
  if (!/^\s*(\{|$)/.test(head)) {
    return new SchedfixError(
      'not-a-state',
      'It is not a JSON object, as every state is. If it is saved output of a command, remove what comes before the first "{".',
    );
  }
  const line = lineAt(utf8, offset);
  return reason === 'truncated'
    ? new SchedfixError('truncated-state', `It is cut short, at line ${line}. ${RESTORE}`)
    : corrupt(`It is not valid JSON, at line ${line}.`);
}

function lineAt(utf8: Buffer, offset: number): number {
  let line = 1;
  for (let at = 0; at < offset; at++) if (utf8[at] === 0x0a) line++;
  return line;
}
