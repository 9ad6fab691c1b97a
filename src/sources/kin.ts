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

/** The neighbours of each topic, the best first. */
const NEIGHBOURS: Record<Topic, readonly Topic[]> = {
  zone: ['expression', 'time', 'zone'],
  time: ['time', 'zone', 'expression'],
  expression: ['expression', 'time', 'zone'],
  size: ['size'],
};

/** By custom these open a block, so a new argument follows them only when the block has nothing else. */
const OPENING = /^(source|version|count|for_each|providers?)$/;
/** By custom these close a block. */
const CLOSING = /^(depends_on|lifecycle|tags(_all)?)$/;

/**
 * The sibling that a new argument goes right after: `time_zone` after `recurrence`, `endTime` after `startTime`.
 * With no kin, that is the last ordinary argument. `undefined` means that the new argument goes first.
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

/** Whether two names open alike, apart from the words that give their topics. */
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
