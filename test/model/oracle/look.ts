// Reads what the sources, the states and AWS hold. It knows only as much HCL as the estate uses.
import { parse } from 'yaml';
import { ACTIONS, byName, FILES, filesOf, SOURCES, UNITS, type Name } from '../support/estate.js';
import type { Site } from '../support/site.js';
import type { Event, Field, Layer, Values, World } from './types.js';

export const LAYERS: Layer[] = ['source', 'state', 'live'];

/** Each field's argument on a group schedule, and on a target action. */
const ARGUMENTS: Record<Field, [string, string]> = {
  schedule: ['recurrence', 'schedule'],
  timeZone: ['time_zone', 'timezone'],
  startTime: ['start_time', 'start_time'],
  endTime: ['end_time', 'end_time'],
  minSize: ['min_size', 'min_capacity'],
  maxSize: ['max_size', 'max_capacity'],
  desiredCapacity: ['desired_capacity', 'desired_capacity'],
};

/** All but the start, which AWS moves by itself and which is judged by the runs that it gives. */
export const FIELDS: Field[] = (Object.keys(ARGUMENTS) as Field[]).filter((field) => field !== 'startTime');

function valuesFrom(name: Name, get: (argument: string, field: string) => unknown): Values {
  const entries = Object.entries(ARGUMENTS).map(([field, [onGroup, onTarget]]) => {
    const value = get(ACTIONS[name].isOnGroup ? onGroup : onTarget, field) ?? '';
    if (value === '' || value === 'Etc/UTC') return [field, field === 'timeZone' ? 'UTC' : null];
    return [field, /Size|Capacity/.test(field) ? Number(value) : value];
  });
  return Object.fromEntries(entries) as Values;
}

/** The value of `argument` in the resource called `name`, where `text` is all the sources of its root. */
function evaluate(site: Site, text: string, name: string, argument: string): unknown {
  const written = (within: string, key: string) => new RegExp(`^ *${key} += (.*)$`, 'm').exec(within)?.[1];
  const valueOf = (expression = 'null'): unknown => {
    const [, format, key = ''] = /^local\.(yaml|json)\.(\w+)$/.exec(expression) ?? [];
    if (format) return (parse(site.read(`api/close.${format}`)) as Record<string, unknown>)[key];
    const [, reference] = /^(?:local|var)\.(\w+)$/.exec(expression) ?? [];
    if (reference) return valueOf(written(text, reference));
    return JSON.parse(
      expression.replace(/\$\{(.*?)\}/, (_, inner: string) => String(valueOf(inner.replace(' + 0', '')))),
    );
  };
  const [block = ''] = new RegExp(`^resource "\\w+" "${name}" \\{$.*?^\\}`, 'ms').exec(text) ?? [];
  return valueOf(written(block, argument));
}

interface State {
  resources: {
    name: string;
    instances: [{ attributes: Attributes & { scalable_target_action?: [Attributes] } }];
  }[];
}
type Attributes = Record<string, unknown>;

function stored(text: string, name: Name): Values | null {
  let state;
  try {
    state = JSON.parse(text) as State;
  } catch {
    return null;
  }
  const attributes = state.resources.find((resource) => resource.name === name)?.instances[0].attributes;
  return valuesFrom(
    name,
    (argument) => attributes?.[argument] ?? attributes?.scalable_target_action?.[0][argument],
  );
}

/** The world now. A state that a kill has torn counts as holding what it held in the `earlier` look. */
export function look(site: Site, earlier?: World): World {
  const sourceOf = (name: Name) =>
    filesOf([name])
      .flatMap((file) => (file in SOURCES ? site.read(file) : []))
      .join('\n');
  const torn = new Set<string>();
  const actions = byName((name) => {
    const { stateFile } = ACTIONS[name];
    const text = sourceOf(name);
    const [state, live] = [stored(site.read(stateFile), name), site.live(name)];
    if (!state) torn.add(stateFile);
    return {
      source: valuesFrom(name, (argument) => evaluate(site, text, name, argument)),
      state: state ?? (earlier as World).actions[name].state,
      live: valuesFrom(name, (_, field) => Reflect.get(live, field)),
    };
  });
  return {
    now: Date.now(),
    files: Object.fromEntries(FILES.map((file) => [file, site.read(file)])),
    torn,
    actions,
    zoneless: UNITS.web.filter((name) => evaluate(site, sourceOf(name), name, 'time_zone') === null),
    backup: evaluate(site, site.read('day/main.tf'), 'daily', 'schedule'),
    desiredCapacity: site.aws.groups.get('web').desiredCapacity,
  };
}

/** The world as the provider reads its sources: a group schedule that names no zone, or no end, keeps the stored one. */
export function asProvided(world: World): World {
  const actions = byName((name) => {
    const { source, state, live } = world.actions[name];
    const timeZone = world.zoneless.includes(name) ? state.timeZone : source.timeZone;
    const endTime = source.endTime ?? (ACTIONS[name].isOnGroup ? state.endTime : null);
    return { source: { ...source, timeZone, endTime }, state, live };
  });
  return { ...world, actions };
}

export const differing = (from: Partial<Values>, to: Partial<Values>, fields = FIELDS) =>
  fields.filter((field) => from[field] !== to[field]);

export const same = (left: unknown, right: unknown) => JSON.stringify(left) === JSON.stringify(right);

/** What changed of these actions in AWS, and which of `files`. Mending a torn state is no change. */
export function written({ before, after }: Event, names: readonly Name[], files = filesOf(names)): string[] {
  return [
    ...names.filter((name) => !same(before.actions[name].live, after.actions[name].live)),
    ...files.filter((file) => !before.torn.has(file) && before.files[file] !== after.files[file]),
  ];
}
