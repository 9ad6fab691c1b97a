// Applies an entry's steps to a file's bytes by matching text, without evaluating anything.
import { isUtf8 } from 'node:buffer';
import { unique } from '../model/collections.js';
import { sha256 } from '../model/hash.js';
import type {
  ConfigurationEntry,
  EditBlockStep,
  EditStep,
  EditValueStep,
  Reversal,
  Withheld,
} from '../model/plan.js';
import { replaceAll } from '../model/text.js';
import { isMemberEdit, withMembers, type MemberEdit } from './cut.js';
import { openSource } from './open.js';
import { hasParents } from './parents.js';

export interface FileDraft {
  readonly content: Buffer;
  readonly made: readonly EditStep[];
  /** The planned edits for which the file has neither the old text nor the new, as after an edit by hand. */
  readonly lost: readonly EditStep[];
  readonly reversal?: Reversal;
  /** Set where a member that may hold secrets was cut. The reversal's replacements are then kept here instead. */
  readonly withheld?: Withheld;
}

/** The lines on which `text` starts, each with its offset. */
function occurrences(content: Buffer, text: string): Map<number, number> {
  const found = new Map<number, number>();
  for (let at = content.indexOf(text); at !== -1; at = content.indexOf(text, at + 1))
    found.set(content.toString('latin1', 0, at).split('\n').length, at);
  return found;
}

/** The offset of a block that still needs its edit. The line tells the block from a lookalike, such as a commented copy. */
function locate(content: Buffer, step: EditBlockStep, line: number): number | 'edited' | 'lost' {
  const [unedited, edited] = [occurrences(content, step.before), occurrences(content, step.after)];
  const [only] = unedited.size === 1 && edited.size === 0 ? unedited.values() : [];
  const isEdited = edited.has(line) || (edited.size > 0 && unedited.size === 0);
  return only ?? unedited.get(line) ?? (isEdited ? 'edited' : 'lost');
}

/** The block steps from the top down, each with its block's line after the steps above are applied. */
export function withShiftedLines(steps: readonly EditStep[]): [EditBlockStep, number][] {
  let shift = 0;
  return steps
    .filter((step) => step.type === 'edit-block')
    .sort((left, right) => left.line - right.line)
    .map((step) => {
      const line = step.line + shift;
      shift += step.after.split('\n').length - step.before.split('\n').length;
      return [step, line];
    });
}

/** Swaps whole blocks, keeping every byte around them. A block that has changed since is edited only if there is a proof. */
async function withBlocks(
  draft: FileDraft,
  { source, steps, proof }: ConfigurationEntry,
): Promise<FileDraft> {
  let { content } = draft;
  const [made, lost] = [[...draft.made], [...draft.lost]];
  for (const [planned, line] of withShiftedLines(steps)) {
    const place = locate(content, planned, line);
    const rebased = place === 'lost' && proof && (await openSource(source, content))?.rebased?.(planned);
    const [step, start] = rebased ? [rebased, locate(content, rebased, rebased.line)] : [planned, place];
    if (start === 'lost') lost.push(planned);
    if (typeof start !== 'number') continue;
    const rest = content.subarray(start + Buffer.byteLength(step.before));
    content = Buffer.concat([content.subarray(0, start), Buffer.from(step.after), rest]);
    made.push(step);
  }
  return { ...draft, content, made, lost };
}

/** Keeps the byte order mark, which is no part of the text. */
function withText(content: Buffer, text: string): Buffer {
  return Buffer.from(content.toString('utf8', 0, 3) === '\uFEFF' ? `\uFEFF${text}` : text);
}

function withReversal(content: Buffer, { hash, replacements }: Reversal): Buffer {
  const text = new TextDecoder().decode(content);
  return isUtf8(content) && hash === sha256(text)
    ? withText(content, replaceAll(text, replacements))
    : content;
}

/** Finds each value by its path, wherever other edits have moved it. */
async function withValues(
  draft: FileDraft,
  { source, steps, reversals }: ConfigurationEntry,
): Promise<FileDraft> {
  const values = steps.filter((step) => step.type === 'edit-value').filter((step) => !step.member);
  if (values.length === 0) return draft;
  const content = reversals?.reduce(withReversal, draft.content) ?? draft.content;
  const found = await openSource(source, draft.content);
  const file = content === draft.content ? found : await openSource(source, content);
  const has = (side: 'before' | 'after', step: EditValueStep, within = found): boolean =>
    within?.valueAt(step.path) === step[side] && hasParents(within, step.path, step.parents ?? []);

  const open = values.filter((step) => !has('after', step));
  const due = open.filter((step) => has('before', step));
  const edited = file?.withValues(due.filter((step) => !has('after', step, file)));
  if (!edited) return { ...draft, lost: [...draft.lost, ...open] };
  return {
    content: withText(content, edited.text),
    made: [...draft.made, ...due],
    lost: [...draft.lost, ...open.filter((step) => !due.includes(step))],
    ...(!reversals &&
      due.length > 0 && { reversal: { hash: sha256(edited.text), replacements: edited.undo } }),
  };
}

async function withMemberSteps(
  draft: FileDraft,
  source: string,
  steps: readonly (EditValueStep & MemberEdit)[],
  kept?: Withheld['texts'],
): Promise<FileDraft> {
  const found = await openSource(source, draft.content);
  if (!found) return { ...draft, lost: [...draft.lost, ...steps] };
  const { file, undo, made, lost, texts } = withMembers(found, steps, kept);
  const hash = sha256(file.text);
  const replacements = [...undo, ...(draft.reversal?.replacements ?? [])];
  return {
    content: withText(draft.content, file.text),
    made: [...draft.made, ...made],
    lost: [...draft.lost, ...lost],
    ...(Object.keys(texts).length > 0
      ? { reversal: { hash, replacements: [] }, withheld: { texts, replacements: { [hash]: replacements } } }
      : replacements.length > 0 && { reversal: { hash, replacements } }),
  };
}

/**
 * Skips any step that the file has already. Blocks are edited first, then values, and members are cut last. A
 * rollback goes in the opposite order, so that each reversal meets the text that it was recorded for.
 */
export async function makeSteps(entry: ConfigurationEntry, content: Buffer): Promise<FileDraft> {
  const { source, steps, reversals } = entry;
  const untouched = (bytes: Buffer): FileDraft => ({ content: bytes, made: [], lost: [] });
  const [first, second] = reversals ? [withValues, withBlocks] : [withBlocks, withValues];
  const edit = async (draft: FileDraft, own = entry): Promise<FileDraft> =>
    second(await first(draft, own), own);
  const values = steps.filter((step) => step.type === 'edit-value');
  const members = values.filter(isMemberEdit);
  if (members.length === 0) return edit(untouched(content));

  if (reversals) {
    const withheld = entry.withheld?.();
    const exact = reversals
      .map(({ hash, replacements }) => ({ hash, replacements: withheld?.replacements[hash] ?? replacements }))
      .reduce(withReversal, content);
    const rest = await edit(await withMemberSteps(untouched(exact), source, members, withheld?.texts), {
      ...entry,
      reversals: [],
    });
    const reversed = exact === content ? [] : values.filter((step) => !rest.lost.includes(step));
    return { content: rest.content, made: unique([...reversed, ...rest.made]), lost: rest.lost };
  }
  // A cut renumbers the later list items, so the other steps are looked for with the cut members put back.
  if (members.length < steps.length) {
    // A withheld member's text is not at hand. A list item is put back as a placeholder, and a key must just be absent.
    const isNamed = ({ path, member }: MemberEdit): boolean =>
      member.digest !== undefined && typeof path.at(-1) === 'string';
    const back = members
      .filter((step) => !isNamed(step))
      .map((step) => ({ ...step, before: '', after: step.before }));
    const labels = back.flatMap(({ after: text, member: { digest, codeEnd } }) =>
      digest ? [[digest, { text, codeEnd: codeEnd && text.length }] as const] : [],
    );
    const whole = await withMemberSteps(untouched(content), source, back, Object.fromEntries(labels));
    const named = await withMemberSteps(untouched(whole.content), source, members.filter(isNamed));
    const isCut = whole.made.length === back.length && named.made.length + named.lost.length === 0;
    const left = isCut && (await edit(untouched(whole.content)));
    if (left && left.made.length + left.lost.length === 0) return untouched(content);
  }
  return withMemberSteps(await edit(untouched(content)), source, members);
}
