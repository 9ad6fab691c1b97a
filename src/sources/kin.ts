// Where a person would put a new argument, key or property: the same in HCL, YAML and TypeScript.

/** What an argument sets. */
export type Topic = 'zone' | 'time' | 'expression' | 'size';

/** Tried in order against a name in snake case, so `schedule_expression_timezone` is a zone. */
const TOPICS: readonly (readonly [Topic, RegExp])[] = [
  ['zone', /(^|_)(time_?zone|tz)(_|$)|^((schedule|cron)_)?zone$/],
  ['size', /size|capacity|^(min|max|desired)(_count)?$/],
  ['expression', /(^|_)(cron|crontab|recurrence)(_|$)|(^|_)(schedule|expression|expr)$/],
  ['time', /(^|_)(starts?|ends?|until|at|time|date)$/],
];

/** The topics that a new argument of each topic should follow, the best first. */
const NEIGHBOURS: Record<Topic, readonly Topic[]> = {
  zone: ['expression', 'time', 'zone'],
  time: ['time', 'zone', 'expression'],
  expression: ['expression', 'time', 'zone'],
  size: ['size'],
};

/** By convention these come first in a block, so a new argument goes right after them only if there is nothing else. */
const OPENING = /^(source|version|count|for_each|providers?)$/;
/** By convention these come last in a block. */
const CLOSING = /^(depends_on|lifecycle|tags(_all)?)$/;

/**
 * The sibling that a new argument goes right after: `time_zone` after `recurrence`, `endTime` after `startTime`. With no
 * related sibling, it is the last ordinary argument. `undefined` means that the new argument goes first.
 */
export function kinOf(name: string, siblings: readonly string[]): string | undefined {
  const topic = topicOf(name);
  const kin = (topic ? NEIGHBOURS[topic] : [])
    .map((neighbour) => siblings.filter((sibling) => topicOf(sibling) === neighbour))
    .find((found) => found.length > 0);
  // `up_time_zone` goes with `up_cron`, not with `down_cron`.
  if (kin) return kin.findLast((sibling) => sharesPrefix(name, sibling)) ?? kin.at(-1);

  const open = siblings.filter((sibling) => !CLOSING.test(snakeCase(sibling)));
  return open.findLast((sibling) => !OPENING.test(snakeCase(sibling))) ?? open.at(-1);
}

export function topicOf(name: string): Topic | undefined {
  return TOPICS.find(([, pattern]) => pattern.test(snakeCase(name)))?.[0];
}

/** `up_time_zone` and `up_cron` share the prefix `up`. */
function sharesPrefix(left: string, right: string): boolean {
  const [prefix, other] = [left, right].map((name) =>
    snakeCase(name).replace(
      /_?(time|tz|zone|cron|recurrence|schedule|expr|start$|end$|min|max|desired).*/,
      '',
    ),
  );
  return prefix === other;
}

function snakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replaceAll('-', '_')
    .toLowerCase();
}
