import type { ArgumentSpan, Block, Layout } from '../model/block.js';
import type { Kind } from '../model/resource.js';
import { SIZE_FIELDS, type FieldChange } from '../model/values.js';
import { attributeName, attributeOf, isUnset, toValue } from '../state/attributes.js';
import { align } from './edits/align.js';
import { splice, type Draft, type Editor } from './edits/draft.js';
import { hclEditor, isEditable } from './edits/hcl.js';
import { jsonEditor } from './edits/json.js';
import { maskOf } from './edits/mask.js';

interface Refusal {
  readonly refusal: string;
}

const BLOCK_REFUSALS = {
  downloaded:
    'The block is in a downloaded module, which the next init would overwrite. Change the module at its source, or the inputs that you pass to it.',
  overridden:
    'An override file changes this block. Make the change by hand, in the file that sets the argument.',
  'not-utf-8': 'The file is not UTF-8. Save it as UTF-8, or make the change by hand.',
  crowded: 'Some arguments of the block share a line. Give each its own, or make the change by hand.',
};

/** A block's text with the changes made and all else as it was, or the reason why a person must make them. */
export function editBlock(
  block: Block,
  kind: Kind,
  changes: readonly FieldChange[],
): { text: string } | Refusal {
  const { layout, text } = block;
  if (block.downloaded) return { refusal: BLOCK_REFUSALS.downloaded };
  if (typeof layout === 'string') return { refusal: BLOCK_REFUSALS[layout] };

  let draft: Draft = { text, mask: maskOf(text, layout.verbatim), arguments: layout.arguments };
  const isHcl = layout.syntax === 'hcl';
  if (isHcl && !isEditable(draft)) return { refusal: BLOCK_REFUSALS.crowded };
  // Realigning a block that was not aligned would touch lines that the repair has no business with.
  const wasAligned = isHcl && align(draft) === text;

  for (const change of changes) {
    const changed = applyChange(draft, editorFor(layout), kind, change);
    if ('refusal' in changed) return changed;
    draft = changed;
  }
  return { text: wasAligned ? align(draft) : draft.text };
}

function editorFor({ syntax, newline }: Layout): Editor {
  return syntax === 'hcl' ? hclEditor(newline) : jsonEditor;
}

function applyChange(
  draft: Draft,
  editor: Editor,
  kind: Kind,
  { field, from, to }: FieldChange,
): Draft | Refusal {
  const name = attributeName('terraform', kind, field);
  const attribute = attributeOf(kind, field);
  if (attribute?.terraform.length !== 1) {
    return { refusal: `${name} is not an argument of the block itself. Make the change by hand.` };
  }

  const argument = draft.arguments.find((candidate) => candidate.name === name);
  if (!argument) {
    if (to === null)
      return { refusal: `The block has no ${name} to remove. Check where the value comes from.` };
    return editor.add(draft, name, JSON.stringify(to), anchorOf(draft, kind));
  }
  if (argument.literal === undefined) {
    return { refusal: `${name} is computed, not a literal. Change the variable or expression that sets it.` };
  }
  if (!isUnset(argument.literal) && toValue(attribute.type, argument.literal) !== from) {
    return {
      refusal: `${name} no longer has the value that was judged. Check it, and make the change by hand.`,
    };
  }
  if (to === null) return editor.remove(draft, name);

  const value = JSON.stringify(typeof argument.literal === 'string' ? String(to) : to);
  return splice(draft, { start: argument.valueStart, end: argument.end }, value, 'x'.repeat(value.length));
}

/** A new argument goes with the sizes, or else after the last argument that fits on one line. */
function anchorOf({ arguments: all, text }: Draft, kind: Kind): ArgumentSpan | undefined {
  const sizes = SIZE_FIELDS.map((field) => attributeName('terraform', kind, field));
  return (
    all.findLast(({ name }) => sizes.includes(name)) ??
    all.findLast(({ start, end }) => !text.slice(start, end).includes('\n')) ??
    all.at(-1)
  );
}
