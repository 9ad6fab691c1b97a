import { holdBack } from '../change/hold-back.js';
import { connected, groupBy, unique } from '../model/collections.js';
import { sharedEditNote, type DraftedStep, type EditGroup } from '../model/edits.js';
import type { ConfigurationEntry, EditStep, HeldBack } from '../model/plan.js';
import { compareText } from '../model/text.js';
import { rulesAndNotes, type Intent } from '../change/intent.js';
import type { Choices } from './context.js';

const NEEDS_FLAG = { reason: 'It edits your configuration.', flag: '--write-config' };

/** `groups` are the drafted edits for those `intents` that have no obstacle yet. */
export function planConfiguration(
  intents: readonly Intent[],
  groups: readonly EditGroup<Intent>[],
  { writeConfig }: Choices,
): { entries: ConfigurationEntry[]; heldBack: HeldBack[] } {
  const edits: (Omit<DraftedStep<Intent>, 'step' | 'requests'> & { step: EditStep })[] = [];
  const heldBack = intents
    .filter(({ obstacles }) => obstacles.length > 0)
    .map((intent) => holdBack(intent, [...intent.obstacles, ...(writeConfig ? [] : [NEEDS_FLAG])]));

  for (const group of groups) {
    if ('refusal' in group) {
      heldBack.push(
        ...group.requests.map((intent) => holdBack(intent, [{ reason: group.refusal, flag: null }])),
      );
      continue;
    }
    // A step that serves several intents is shown with the first.
    const shownWith = groupBy(group.steps, ({ requests }) => requests[0]);
    for (const intent of group.steps.length > 0 ? group.requests : []) {
      const own = (shownWith.get(intent) ?? []).map(({ step, requests, notes = [], ...rest }) => {
        const asked = rulesAndNotes(requests);
        return { step: Object.assign({}, step, asked, { notes: [...asked.notes, ...notes] }), ...rest };
      });
      const notes = unique([
        ...(intent.notes ?? []),
        ...(shownWith.get(intent) ?? []).flatMap(({ requests, notes = [] }) => [
          ...(writeConfig ? [] : sharedEditNote(requests.map(({ subject }) => subject))),
          ...notes,
        ]),
      ]);
      if (writeConfig) edits.push(...own);
      else heldBack.push({ ...holdBack({ ...intent, notes }, [NEEDS_FLAG]), ...previewOf(own) });
    }
  }

  edits.sort((left, right) => compareText(left.file, right.file) || left.step.line - right.step.line);
  // One edit can span files, and none of them is proved without the others.
  const unitOf = new Map<string, string>();
  const spans = groups.map((group) => ('steps' in group ? group.steps.map(({ file }) => file) : []));
  for (const together of connected(spans, (files) => files)) {
    const [first = '', ...others] = unique(together.flat()).sort(compareText);
    if (others.length > 0) for (const file of [first, ...others]) unitOf.set(file, first);
  }
  const entries = Array.from(
    groupBy(edits, ({ file }) => file),
    ([source, inFile]): ConfigurationEntry => {
      // An edit of a Pulumi project setting has no proof, but may share Pulumi.yaml with a program edit that has a proof.
      const proofs = inFile.flatMap(({ proof }) => proof ?? []);
      const previews = inFile.flatMap((edit) => edit.previews ?? []);
      return {
        type: 'configuration',
        ...(unitOf.has(source) && { unit: unitOf.get(source) }),
        source,
        steps: inFile.map(({ step }) => step),
        ...(proofs[0] && { proof: { ...proofs[0], wanted: proofs.flatMap(({ wanted }) => wanted) } }),
        ...(previews[0] && {
          previews: { ...previews[0], wanted: previews.flatMap(({ wanted }) => wanted) },
        }),
      };
    },
  );
  return { entries, heldBack };
}

function previewOf(
  edits: readonly { file: string; step: EditStep }[],
): Pick<HeldBack, 'edit' | 'valueEdits'> {
  const [edit] = edits.flatMap(({ file, step }) => (step.type === 'edit-block' ? { file, step } : []));
  const valueEdits = edits.flatMap(({ file, step }) => (step.type === 'edit-value' ? { file, step } : []));
  return { ...(edit && { edit }), ...(valueEdits.length > 0 && { valueEdits }) };
}
