import type { Time } from './clock.js';

/** What a test may change at any moment, through `aws.behaviour`. */
export interface Behaviour {
  /** Whether a group schedule's Put and ECS's UpdateService keep what the request omits. */
  putKeepsOmitted: boolean;
  /** No group schedule's start advances. */
  stuck: boolean;
  /** Actions resize their group or target when they are due, and leave a scaling activity. */
  runActions: boolean;
  /** A start that AWS computes is refused, like a sent one, when another action has it. */
  computedStartsCollide: boolean;
  /** No page is longer than this, whatever the request asks for. */
  pageSize: number;
  /** Pages are half full, and an empty one comes first. */
  shortPages: boolean;
  /** Every listing starts again where it should end, and so hands out its tokens over and over. */
  endlessPages: boolean;
  /** How long a group schedule's Put takes, and so how long it blocks others on its group. */
  putMillis: number;
  /** Without them, a delete with `If-Match` gets 501, as from some servers that stand in for S3. */
  conditionalDeletes: boolean;
  /** UpdateSchedule takes a start over five minutes old, if the schedule already has that start. */
  updateTakesOldStart: boolean;
  /** CreateSchedule and UpdateSchedule take an end that has passed. */
  schedulerTakesPastEnd: boolean;
  /** GetSchedule needs `kms:Decrypt` for a schedule under a customer's key. */
  getNeedsDecrypt: boolean;
  /** The partition of all credentials. By default it follows from the request's region. */
  partition: string | null;
}

export interface FakeAwsOptions extends Partial<Behaviour> {
  /** Where the clock starts. */
  now?: Time;
  /** A loopback server, such as moto, that gets every operation which the fake does not serve. */
  upstream?: string;
  /** Services that go to `upstream` although the fake could serve them. */
  forward?: readonly ('s3' | 'dynamodb' | 'sts' | 'scheduler' | 'events')[];
}

export const DEFAULT_BEHAVIOUR: Behaviour = {
  putKeepsOmitted: false,
  stuck: false,
  runActions: false,
  computedStartsCollide: false,
  pageSize: Infinity,
  shortPages: false,
  endlessPages: false,
  putMillis: 10,
  conditionalDeletes: true,
  updateTakesOldStart: false,
  schedulerTakesPastEnd: false,
  getNeedsDecrypt: true,
  partition: null,
};
