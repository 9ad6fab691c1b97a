import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { apply, migrate, status } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { scratch } from '../support/files.js';
import { groupSchedule, targetAction, writeState } from '../support/states.js';

/** A Wednesday in winter. */
export const NOW = '2031-01-08T12:00:00Z';

const hcl = (values) =>
  Object.entries(values)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `  ${name} = ${value?.hcl ?? JSON.stringify(value)}\n`)
    .join('');

/** A group schedule in state and in configuration. `written` holds arguments that are written otherwise than stored. */
export function schedule(
  name,
  recurrence,
  size,
  { group = 'web', written = {}, extra = '', ...values } = {},
) {
  const own = {
    recurrence,
    time_zone: null,
    end_time: null,
    min_size: size,
    max_size: size * 2,
    desired_capacity: size,
    ...values,
  };
  const names = { scheduled_action_name: name, autoscaling_group_name: group };
  return {
    stored: groupSchedule(name, group, own),
    block: `resource "aws_autoscaling_schedule" "${name}" {\n${hcl({ ...names, ...own, ...written })}${extra}}\n`,
  };
}

export function action(
  name,
  expression,
  size,
  { resourceId = 'service/c/s', written = {}, extra = '', ...values } = {},
) {
  const names = {
    name,
    resource_id: resourceId,
    service_namespace: 'ecs',
    scalable_dimension: 'ecs:service:DesiredCount',
  };
  const own = {
    ...names,
    schedule: expression,
    timezone: 'UTC',
    start_time: null,
    end_time: null,
    ...values,
  };
  const sizes = { min_capacity: size, max_capacity: size * 2 };
  const stored = {
    ...own,
    scalable_target_action: [{ min_capacity: String(size), max_capacity: String(size * 2) }],
  };
  return {
    stored: targetAction(name, resourceId, stored),
    block: `resource "aws_appautoscaling_scheduled_action" "${name}" {\n${hcl({ ...own, ...written })}${extra}  scalable_target_action {\n${hcl(sizes)}  }\n}\n`,
  };
}

/** Roots by folder, each with its state and configuration, and a fake AWS that agrees with them. The clock is at `NOW`. */
export async function estate(roots, files = {}) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(NOW), shouldAdvanceTime: true });
  const [aws, cwd] = [await fakeAws({ putMillis: 0, computedStartsCollide: true }), scratch()];
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  onTestFinished(() => {
    vi.useRealTimers();
    vi.unstubAllEnvs();
  });
  const write = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  };
  for (const [dir, resources] of Object.entries(Array.isArray(roots) ? { '.': roots } : roots)) {
    aws.seedState(
      writeState(
        cwd,
        join(dir, 'terraform.tfstate'),
        resources.map(({ stored }) => stored),
      ),
    );
    write(join(dir, 'main.tf'), resources.map(({ block }) => block).join('\n'));
  }
  for (const [path, text] of Object.entries(files)) write(path, text);

  const planFor = async (steps, options = {}) => {
    const result = await migrate({ cwd, steps, writeConfig: true, ...options });
    const { entries, heldBack } = result.plan;
    const short = (address) => address.replace(/^.*\./, '');
    return {
      ...result,
      puts: entries.flatMap(({ steps }) =>
        steps
          .filter(({ type }) => type === 'put-action')
          .map(
            ({ address, changes }) =>
              `${short(address)} ${changes.map(({ field, to }) => `${field}=${to}`).join(' ')}`,
          ),
      ),
      held: Object.fromEntries(
        heldBack
          .filter(({ target }) => target === 'aws')
          .map(({ address, reason, flag }) => [short(address), `${reason} [${flag}]`]),
      ),
      said: result.notices.map(({ message }) => message).join('\n'),
    };
  };
  /** Saves steps as a migration file, and gives its name. */
  const saved = (steps, file = 'm.yaml') => {
    write(file, JSON.stringify({ version: 1, steps }, null, 2));
    return file;
  };
  return {
    aws,
    cwd,
    planFor,
    write,
    saved,
    read: (path) => readFileSync(join(cwd, path), 'utf8'),
    has: (path) => existsSync(join(cwd, path)),
    async run(steps, options = {}) {
      // Runs are told apart by their time.
      vi.setSystemTime(Date.now() + 1000);
      const planned = await planFor(steps, options);
      return { ...planned, ...(await apply(planned.plan, { cwd })), held: planned.held };
    },
    /** Each action's status, with its reason if it has one. */
    async statuses(steps, options = {}) {
      const { migrations } = await status({ cwd, steps, ...options });
      return migrations.flatMap(({ actions }) =>
        actions.map(({ address, status, reason }) =>
          [`${address.replace(/^.*\./, '')} ${status}`, ...(reason ? [reason] : [])].join(': '),
        ),
      );
    },
  };
}
