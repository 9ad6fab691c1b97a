// What the oracle knows. Even the shape of the output is stated afresh, so that nothing here comes from src/.
import type { Call } from '../../fake-aws/index.js';
import type { Name } from '../support/estate.js';

export type Layer = 'source' | 'state' | 'live';

export interface Values {
  schedule: string;
  timeZone: string;
  startTime: string | null;
  endTime: string | null;
  minSize: number;
  maxSize: number;
  desiredCapacity: number | null;
}
export type Field = keyof Values;
export type Value = Values[Field];

export interface World {
  now: number;
  files: Record<string, string>;
  /** The states that do not parse. */
  torn: Set<string>;
  actions: Record<Name, Record<Layer, Values>>;
  /** The group schedules whose source names no zone. */
  zoneless: Name[];
  /** The expression of the backup plan, which no command should touch. */
  backup: unknown;
  desiredCapacity: number;
}

export interface Change {
  name: Name;
  layer: Layer;
  field: Field;
  from: Value;
  to: Value;
}

export interface MigrationStep {
  select: { name: readonly Name[] };
  set?: Partial<Values>;
  zone?: { to: string; keep: string };
  pause?: { until: string };
}

/** A plan, and what has become of it. */
export interface Run {
  isMigration: boolean;
  /** The world in which it was planned. */
  seen: World;
  allow: readonly string[];
  selected: readonly Name[];
  asked: Record<Name, Partial<Values>>;
  /** The end of its pause. */
  until: number | null;
  /** The asked fields in which AWS differed. */
  moved(name: Name): Field[];
  /** The actions that AWS did not yet have as the step asks. */
  due: Name[];
  id: string | null;
  /** The actions that the plan says it writes. */
  planned: Name[];
  writes: Change[];
  /** When the first of those was made. */
  wroteAt: number;
  /** The actions for which a rollback has undone anything. */
  undone: Set<Name>;
  isRolledBack?: boolean;
  /** The sources just after its edits. */
  editedFiles?: Record<string, string>;
}

export interface Problem {
  code: string;
  message: string;
}

export interface Output {
  heldBack?: unknown[];
  findings?: { rule: string; severity: string; address: string; field: keyof Values }[];
  run?: string | null;
  error?: Problem;
  states?: { source: string; status: string; error?: Problem; problems?: Problem[] }[];
  notices?: { message: string }[];
  outcomes?: { source: string; status: string; error?: Problem; notes: string[] }[];
  refusals?: (Problem & { source: string })[];
  effects?: { address: string; added: string[]; removed: string[] }[];
  plan?: {
    entries: { steps: { address: string; notes?: string[] }[] }[];
    heldBack: { address: string; target: string; reason: string }[];
    pendingEdits?: { address: string }[];
  };
}

/** What a command is for. */
export type Meaning = {
  /** It reads every state. */
  scans?: boolean;
  /** A warning makes the command exit 2. */
  failsOnFindings?: boolean;
  /** It plans `run`. */
  makesPlan?: boolean;
  /** It only goes on with what a kill has just stopped. */
  mustSucceed?: boolean;
  /** What its dry run has just printed. */
  review?: Output;
} & ({ does: 'read'; run?: Run } | { does: 'apply' | 'undo'; run: Run });

/** One command that ran to its end. */
export type Event = Meaning & {
  /** Its own `--allow` flags, and those together with its plan's. */
  flags: readonly string[];
  allow: readonly string[];
  /** AWS was told to deny one of its Puts, and did. */
  isDenied: boolean;
  before: World;
  after: World;
  result: { code: number | null; stdout: string; stderr: string; json: Output };
  /** Its writes to AWS. */
  calls: Call[];
};

export type Writing = Event & { does: 'apply' | 'undo' };

/** What a kill or a denial left of one unit. */
export interface Cut {
  run: Run;
  names: readonly Name[];
  /** Those that the run writes to. */
  inPart: readonly Name[];
  /** `null` where the contract leaves it open. */
  isHalf: boolean | null;
  trace: unknown;
}

export interface Memory {
  runs: readonly Run[];
  cuts: readonly Cut[];
}

/** What is wrong, in sentences. */
export type Faults = Generator<string>;
