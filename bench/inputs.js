// Large states and fleets, put together from the resources of tool-written fixtures.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** By then, every start that the fixtures' provider computed has passed. */
export const NOW = '2026-12-25T12:00:00Z';
const STATE_BYTES = 600_000;

const ACCOUNT = '123456789012';
const JUDGED =
  /^aws_(autoscaling_(schedule|group)|appautoscaling_scheduled_action|ecs_service|scheduler_schedule)$/;

export function fixture(path) {
  return fileURLToPath(new URL(`../test/fixtures/terraform/${path}`, import.meta.url));
}

const [mixedLarge, staleStart] = ['mixed-large-aws6.46', 'stale-start-aws6.46'].map((name) =>
  JSON.parse(readFileSync(fixture(`${name}/terraform.tfstate`), 'utf8')),
);
const filler = mixedLarge.resources.filter(({ type }) => !JUDGED.test(type));

/** Indented as Terraform does it. */
function format(state) {
  return `${JSON.stringify(state, null, 2)}\n`;
}

/** How many of a state's recurring group schedules are past their start, and not past their end. */
function staleIn({ resources }) {
  return resources
    .filter(({ type }) => type === 'aws_autoscaling_schedule')
    .flatMap(({ instances }) => instances)
    .map(({ attributes }) => attributes)
    .filter(
      ({ recurrence, start_time: start, end_time: end }) => recurrence && start < NOW && !(end && end < NOW),
    ).length;
}

/** A fixture grown to about `bytes`, with modules full of roles, topics, subnets and the like. */
export function padded(state, bytes) {
  const sizeWith = (resources) => format({ ...state, resources }).length;
  const sizes = filler.map((resource) => sizeWith([{ module: 'module.m0', ...resource }]) - sizeWith([]));
  const resources = [...state.resources];
  for (let index = 0, size = sizeWith(resources); size < bytes; index++) {
    const module = `module.m${Math.floor(index / filler.length)}`;
    resources.push({ module, ...filler[index % filler.length] });
    size += sizes[index % filler.length];
  }
  return { text: format({ ...state, resources }), lineage: state.lineage, stale: staleIn(state) };
}

/** Writes `mixed-large`, grown to about `bytes`. */
export function writeLargeState(path, bytes) {
  const { text, stale } = padded(mixedLarge, bytes);
  writeFileSync(path, text);
  return { bytes: Buffer.byteLength(text), stale };
}

/**
 * Writes states with a folder, a lineage and an account each. Every tenth is `mixed-large`.
 * Those after the first `judged` hold nothing that a rule looks at, in `idleBytes` each.
 */
export function writeFleet(
  dir,
  count,
  { bytesEach = STATE_BYTES, judged = count, idleBytes = bytesEach } = {},
) {
  const [busy, usual] = [padded(mixedLarge, bytesEach), padded(staleStart, bytesEach)];
  const idle = padded({ ...staleStart, resources: [] }, idleBytes);
  const fleet = { dir, files: [], bytes: 0, stale: 0 };
  for (let index = 0; index < count; index++) {
    const { text, lineage, stale } = index >= judged ? idle : index % 10 === 0 ? busy : usual;
    const id = String(100_000_000_000 + index);
    const file = join(dir, `stack-${index}`, 'terraform.tfstate');
    mkdirSync(join(file, '..'), { recursive: true });
    writeFileSync(file, text.replaceAll(ACCOUNT, id).replace(lineage, lineage.slice(0, -12) + id));
    fleet.files.push(file);
    fleet.bytes += Buffer.byteLength(text);
    fleet.stale += stale;
  }
  return fleet;
}
