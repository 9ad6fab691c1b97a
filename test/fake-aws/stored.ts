import type { Region } from './region.js';

export type Attributes = Record<string, unknown>;
export type Seeder = (stored: Attributes, region: Region, arn?: string) => void;

interface Deployment {
  resources?: { type: string; delete?: boolean; external?: boolean; outputs?: Attributes }[];
}

interface State {
  version?: number;
  resources?: { mode: string; type: string; instances: { deposed?: string; attributes: Attributes }[] }[];
  deployment?: Deployment;
  checkpoint?: { latest?: Deployment };
}

export const text = (value: unknown): string | null =>
  typeof value === 'string' && value !== '' ? value : null;
export const size = (value: unknown): number | null =>
  value == null || value === '' || value === -1 ? null : Number(value);
/** Terraform stores a block as a list of one, and Pulumi as an object. */
export const block = (value: unknown): Attributes =>
  ((Array.isArray(value) ? value[0] : value) ?? {}) as Attributes;

const PULUMI_TYPES: Record<string, string> = {
  'aws:scheduler/schedule:Schedule': 'aws_scheduler_schedule',
  'aws:scheduler/scheduleGroup:ScheduleGroup': 'aws_scheduler_schedule_group',
  'aws:cloudwatch/eventRule:EventRule': 'aws_cloudwatch_event_rule',
};
const PULUMI_SIGNATURE = '4dabf18193072939515e22adb298388d';

/** Gives Pulumi's outputs Terraform's names. An encrypted secret becomes unset. */
function asAttributes(value: unknown, renames = true): unknown {
  if (Array.isArray(value)) return value.map((item) => asAttributes(item, renames));
  if (typeof value !== 'object' || value === null) return value;
  if (PULUMI_SIGNATURE in value)
    return asAttributes(JSON.parse(text(block(value).plaintext) ?? 'null'), renames);
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [
      renames ? name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`) : name,
      asAttributes(member, renames && !/^tags(All)?$/.test(name)),
    ]),
  );
}

/** The managed resources of a Terraform state, or of a Pulumi checkpoint or export, in Terraform's terms. */
export function storedResources(state: State): { type: string; attributes: Attributes }[] {
  const stack = state.deployment ?? (state.checkpoint && (state.checkpoint.latest ?? {}));
  if (stack)
    return (stack.resources ?? []).flatMap((resource) => {
      const type = PULUMI_TYPES[resource.type];
      if (!type || resource.delete || resource.external) return [];
      return [{ type, attributes: block(asAttributes(resource.outputs)) }];
    });
  if (state.version !== 4)
    throw new Error('The fake AWS is seeded from Terraform states of format 4 and Pulumi stacks only');
  return (state.resources ?? [])
    .filter(({ mode }) => mode === 'managed')
    .flatMap(({ type, instances }) =>
      instances.filter(({ deposed }) => !deposed).map(({ attributes }) => ({ type, attributes })),
    );
}
