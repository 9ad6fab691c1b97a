import { isDeepStrictEqual } from 'node:util';
import { editBlock } from '../declared/edit.js';
import type { Block } from '../model/block.js';
import { groupBy } from '../model/collections.js';
import type { ConfigurationEntry, EditBlockStep, HeldBack } from '../model/plan.js';
import type { Subject } from '../model/subject.js';
import { compareText } from '../model/text.js';
import { holdBack, mergeChanges, rulesAndNotes, type Obstacle, type Intent } from './intent.js';

function blockKey({ block }: Subject): string {
  return block ? `${block.file}:${block.line}:${block.text}` : '';
}

/** An edit reaches every instance of its block, so it is made only if every one of them needs it. */
function editOf(
  block: Block,
  intents: readonly [Intent, ...Intent[]],
  instances: readonly Subject[],
): EditBlockStep | Obstacle {
  const [{ subject }] = intents;
  const bySubject = groupBy(intents, (intent) => intent.subject);
  const changesOf = (instance: Subject): Intent['changes'] =>
    mergeChanges(bySubject.get(instance)?.flatMap(({ changes }) => changes) ?? []);
  const changes = changesOf(subject);
  const where = `${block.file}:${block.line}`;

  const other = instances.find((instance) => !isDeepStrictEqual(changesOf(instance), changes));
  if (other)
    return {
      reason: `The block at ${where} also declares ${other.address} in ${other.source}, for which this edit is not planned. Edit it by hand.`,
      flag: null,
    };
  const edit = editBlock(block, subject.kind, changes);
  if ('refusal' in edit) return { reason: `${where}: ${edit.refusal}`, flag: null };
  return {
    type: 'edit-block',
    address: subject.address,
    ...rulesAndNotes(intents),
    line: block.line,
    before: block.text,
    after: edit.text,
    changes,
  };
}

export function planConfiguration(
  intents: readonly Intent[],
  subjects: readonly Subject[],
): { entries: ConfigurationEntry[]; heldBack: HeldBack[] } {
  const instances = groupBy(intents.length > 0 ? subjects : [], blockKey);
  const edits: { file: string; step: EditBlockStep }[] = [];
  const heldBack: HeldBack[] = [];

  for (const [key, [first, ...rest]] of groupBy(intents, ({ subject }) => blockKey(subject))) {
    const { block } = first.subject;
    if (!block) continue;
    const step = editOf(block, [first, ...rest], instances.get(key) ?? []);
    if ('reason' in step) {
      heldBack.push(...[first, ...rest].map((intent) => holdBack(intent, [step])));
    } else if (first.obstacles.length > 0) {
      heldBack.push({ ...holdBack(first), edit: { file: block.file, step } });
      heldBack.push(...rest.map((intent) => holdBack(intent)));
    } else {
      edits.push({ file: block.file, step });
    }
  }

  edits.sort((left, right) => compareText(left.file, right.file) || left.step.line - right.step.line);
  const entries = Array.from(
    groupBy(edits, ({ file }) => file),
    ([source, inFile]): ConfigurationEntry => ({
      type: 'configuration',
      source,
      steps: inFile.map(({ step }) => step),
    }),
  );
  return { entries, heldBack };
}
