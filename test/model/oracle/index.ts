import { agreement } from './agreement.js';
import { refusals } from './refusals.js';
import { review } from './review.js';
import { runs } from './runs.js';
import type { Event, Memory } from './types.js';
import { unfinished } from './unfinished.js';
import { values } from './values.js';

const CHECKS = [agreement, refusals, review, runs, values, unfinished];

/** What is wrong with one command that ran to its end, in sentences. */
export const faultsOf = (event: Event, memory: Memory) =>
  CHECKS.flatMap((check) => [...check(event, memory)]);
