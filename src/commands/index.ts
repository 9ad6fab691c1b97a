import adopt from './adopt.js';
import apply from './apply.js';
import capacity from './capacity.js';
import explain from './explain.js';
import init from './init.js';
import list from './list.js';
import migrate from './migrate.js';
import repair from './repair.js';
import rollback from './rollback.js';
import scan from './scan.js';
import type { Command } from './shared/command.js';
import timeline from './timeline.js';

export const COMMANDS: readonly Command[] = [
  init,
  scan,
  repair,
  migrate,
  adopt,
  apply,
  rollback,
  explain,
  timeline,
  list,
  capacity,
];
