import apply from './apply.js';
import explain from './explain.js';
import repair from './repair.js';
import rollback from './rollback.js';
import scan from './scan.js';
import type { Command } from './shared/command.js';
import timeline from './timeline.js';

export const COMMANDS: readonly Command[] = [scan, repair, apply, rollback, explain, timeline];
