import type { Replacement } from '../../model/block.js';
import type { ValueEdit, ValuePath } from '../../model/plan.js';
import { fromTheEnd, type EditedText } from '../editor.js';
import { align } from './align.js';
import { addBlock, addMember, removeMember, unfold } from './members.js';
import type { OutlineItem, Outline } from './outline.js';

export interface EditedOutline extends EditedText {
  readonly outline: Outline;
}

/**
 * Applies the replacements `first`, then the edits, and realigns around the `touched` paths. Nothing
 * else changes. `undefined` if an edit does not fit, or would break the file.
 */
export function editText(
  original: Outline,
  edits: readonly ValueEdit[],
  first: readonly Replacement[] = [],
  touched = edits.map(({ path }) => path),
): EditedOutline | undefined {
  let outline = original;
  let undo: Replacement[] = [];
  const make = (replacements: readonly Replacement[]): boolean => {
    if (replacements.length === 0) return true;
    const edited = fromTheEnd(outline.text, replacements);
    undo = [...edited.undo, ...undo];
    const next = outline.withText(edited.text);
    outline = next ?? outline;
    return next !== undefined;
  };

  if (!make(first)) return undefined;
  for (let waiting = edits; waiting.length > 0;) {
    const round = nextRound(outline, waiting);
    if (!round || !make(round.replacements)) return undefined;
    waiting = round.waiting;
  }

  // Only blocks that were aligned before are realigned, so that unrelated lines stay untouched.
  const [blocksBefore, blocksAfter] = [topBlocks(original), topBlocks(outline)];
  const indexes = new Map(
    blocksBefore.map((block, index): [OutlineItem | undefined, number] => [block, index]),
  );
  // -1 stands for the whole file, whose arguments are aligned with one another.
  const tops = new Set(
    original.isJson ? [] : touched.map((path) => indexes.get(topOf(original, path)) ?? -1),
  );
  const padding = [...tops]
    .filter((top) => align(original, blocksBefore[top] ?? original.file).length === 0)
    .flatMap((top) => align(outline, blocksAfter[top] ?? outline.file));
  const distinct = new Map(padding.map((replacement) => [replacement.start, replacement]));
  return make([...distinct.values()]) ? { outline, text: outline.text, undo } : undefined;
}

/** Adding or removing a member shifts its neighbours' commas and lines, so each parent gets one such edit a round. */
function nextRound(
  outline: Outline,
  edits: readonly ValueEdit[],
): { replacements: Replacement[]; waiting: ValueEdit[] } | undefined {
  const replacements: Replacement[] = [];
  const waiting: ValueEdit[] = [];
  const busy = new Set<OutlineItem>();
  for (const edit of edits) {
    const { path, after } = edit;
    const item = outline.find(path);
    if (item && after !== '') {
      replacements.push({ start: item.valueStart, end: item.end, text: after });
      continue;
    }
    const [block, name = ''] = [path.at(-2), path.at(-1)];
    const direct = item?.parent ?? outline.find(path.slice(0, -1));
    const parent = direct ?? (block === 'lifecycle' ? outline.find(path.slice(0, -2)) : undefined);
    if (!parent || !['file', 'block', 'object', 'tuple'].includes(parent.type)) return undefined;

    const unfolding = busy.has(parent) ? [] : unfold(outline, parent);
    if (busy.has(parent) || unfolding.length > 0) {
      replacements.push(...unfolding);
      waiting.push(edit);
    } else if (after === '') replacements.push(...(item ? removeMember(outline, item) : []));
    else if (direct) replacements.push(addMember(outline, parent, name, after));
    else replacements.push(addBlock(outline, parent, String(block), String(name), after));
    busy.add(parent);
  }
  return { replacements, waiting };
}

/** The top-level block or argument that holds a path. */
function topOf(outline: Outline, path: ValuePath): OutlineItem | undefined {
  let item: OutlineItem | undefined;
  for (let length = path.length; length > 0 && !item; length--) item = outline.find(path.slice(0, length));
  while (item?.parent && item.parent !== outline.file) item = item.parent;
  return item;
}

function topBlocks({ file }: Outline): OutlineItem[] {
  return file.members.filter(({ type }) => type === 'block');
}
