import { plan, scan } from '../../src/index.js';
import { groupSchedule, writeState } from '../support/states.js';
import { tree } from '../stores/tree.js';

export const NOW = '2026-12-26T07:00:00Z';
export const PASSED = '2026-12-07T02:00:00Z';
export const SECRET = 'hunter2-s3cret';

/** One schedule whose group, start and minimum come from variables. */
export const MAIN = `variable "env" { default = "dev" }
variable "start" { default = null }
variable "size" { default = 1 }
variable "password" { default = "" }
resource "aws_autoscaling_schedule" "night" {
  scheduled_action_name  = "night"
  autoscaling_group_name = "\${var.env}-web"
  recurrence             = "0 2 * * *"
  start_time             = var.start
  min_size               = var.size
  max_size               = 5
  desired_capacity       = 5
}
`;

export function project(files: Record<string, string | Buffer>): string {
  return tree({ 'main.tf': MAIN, ...files });
}

/** Gives a project the state of that schedule, applied to a group. */
export function applied(cwd: string, group: string, attributes = {}, file = 'terraform.tfstate'): string {
  const sizes = { min_size: 1, max_size: 5, desired_capacity: 5 };
  writeState(cwd, file, [
    groupSchedule('night', group, { recurrence: '0 2 * * *', ...sizes, ...attributes }),
  ]);
  return cwd;
}

export const scanIn = (cwd: string, options = {}) => scan({ cwd, offline: true, now: NOW, ...options });
export const planIn = (cwd: string, options = {}) => plan({ cwd, offline: true, now: NOW, ...options });

/** Any minimum above 5 is a finding, which shows the value that won. */
export function minimumsIn({ findings }) {
  return findings.filter(({ rule }) => rule === 'invalid-sizes').map(({ declared }) => declared);
}

export function noticesIn({ notices, states }): string {
  return [...notices, ...states.flatMap((state) => state.notices ?? [])]
    .map(({ message }) => message)
    .join('\n');
}
