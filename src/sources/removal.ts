// Drafts the deletion of one block, key or list item. Plans and journals keep the deleted text, so a member that may hold a
// secret is left to a person. For a kind whose source is expected to hold secrets, they keep a digest instead.
import { actionSpec, isActionKind } from '../kinds/index.js';
import { formatPosition } from '../model/block.js';
import { namesIn } from '../model/edits.js';
import type { ValuePath } from '../model/plan.js';
import type { Subject } from '../model/subject.js';
import { canCut, cutAt, digestOf, type MemberEdit } from './cut.js';
import type { SourceFile } from './editor.js';
import { topicOf } from './kin.js';

const SECRET =
  /passw|pwd|secret|secure|token|credential|bearer|(api|access|private)[-_ ]?key|:\/\/[^\s/]*@|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{24}/i;
/** The keys whose text only tells people what an entry is for. */
const LABELS = /^(name|type|description|comment|notes?|reason|owner|team|ticket)$/i;

/** The actions' names and values, which a plan shows anyway. */
function shownOf(actions: readonly Subject[]): string[] {
  return actions
    .flatMap(({ address, identity, knownNames, stored, declared }): unknown[] => [
      ...address.split(/::|[.[\]"]/),
      ...Object.values({ ...knownNames, ...identity, ...stored }),
      ...Object.values(declared).map((one) => (typeof one === 'object' ? one.value : null)),
    ])
    .filter((value) => typeof value === 'string' && value !== '')
    .map((value) => String(value).toLowerCase());
}

/** The key of the first string under `path` that a plan would not otherwise show, and that may therefore be secret. */
function strangeKeyIn(
  file: SourceFile,
  path: ValuePath,
  shown: readonly string[],
  isYaml: boolean,
): string | undefined {
  const members = file.siblingsOf([...path, 0])?.members;
  if (members) return members.map((member) => strangeKeyIn(file, member.path, shown, isYaml)).find(Boolean);
  const [key = '', value] = [path.findLast((step) => typeof step === 'string'), file.valueAt(path)];
  const texts =
    isYaml || value.includes('<<') ? [value] : (value.match(/(["'`])(?:\\.|(?!\1)[^])*\1/g) ?? []);
  const isPlain = (part: string): boolean =>
    /^([^a-z]*|true|false|null|yes|no|on|off)$/.test(part) || shown.some((one) => one.includes(part));
  const parts = texts.flatMap((text) => text.toLowerCase().split(/\$\{[^}]*\}|["'`]/));
  return topicOf(key) || LABELS.test(key) || parts.every(isPlain) ? undefined : key;
}

/** Swaps the text for a placeholder and a digest. A list item's placeholder is valid code, so that it can hold the item's place. */
function withoutText({ path, before, after, member }: MemberEdit): MemberEdit {
  const dash = member.isIndented ? (/^ *- /m.exec(before)?.[0] ?? '') : '';
  const label =
    typeof path.at(-1) === 'number'
      ? dash
      : `${namesIn(path[0] === 'resource' && path.length === 3 ? path : path.slice(-1)).join(' ')} `;
  return {
    path,
    before: `${label}"[withheld]"`,
    after,
    member: { ...member, digest: digestOf(path, before) },
  };
}

export interface Removal {
  readonly edit: MemberEdit;
  readonly line: number;
  readonly notes: readonly string[];
}

/**
 * `actions` are all that the member declares. Gives a reason if the deletion is refused, or
 * `undefined` if the path has no member.
 */
export function removalAt(
  name: string,
  file: SourceFile,
  path: ValuePath,
  actions: readonly Subject[],
  isShownAnyway = false,
): Removal | string | undefined {
  const found = cutAt(file, path);
  if (!found) return undefined;
  const { line, ...whole } = found;
  const isSecret = actions.some(({ kind }) => isActionKind(kind) && actionSpec(kind).hasSecretSource);
  const edit = isSecret ? withoutText(whole) : whole;
  const place = formatPosition({ file: name, line });
  const shown = shownOf(actions);
  // The action's own names are no sign of a secret: it may well be called `token-service-night`.
  const words = new Set(shown.flatMap((one) => one.split(/[^\w-]/)));
  const unshown = edit.before.replace(/[\w-]+/g, (word) => (words.has(word.toLowerCase()) ? '' : word));
  const key = strangeKeyIn(file, path, shown, /\.ya?ml\b/.test(name));
  if (!isShownAnyway && !isSecret && (key !== undefined || SECRET.test(unshown)))
    return `${place}: The entry holds ${key === undefined ? 'text that looks like a secret' : `a value, under "${key}", that is not the action's and may be secret`}. A plan would keep a copy, so delete the entry by hand.`;
  if (!canCut(file, edit))
    return `${place}: The entry stands there twice, or cannot be cut from its line. Delete it by hand.`;
  const note = `The comment above ${place} may be about more than that entry, so it stays. Check that it still holds.`;
  return { edit, line, notes: edit.member.isHeaded ? [note] : [] };
}
