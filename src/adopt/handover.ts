// What is left to do for the actions of one state to get another owner, with no run changed.
import type { Forecast } from '../forecast/forecast.js';
import { actionSpec, isAction, standsAlone } from '../kinds/index.js';
import { hasIdentity, nameKey } from '../kinds/keys.js';
import type { Adoptee, AdoptionFile, HandoverStep } from '../model/adoption.js';
import { groupBy } from '../model/collections.js';
import type { Tool } from '../model/resource.js';
import type { ScannedState } from '../model/scanned.js';
import { liveValues, type Action } from '../model/subject.js';
import { count, listOf } from '../model/text.js';
import type { Instant } from '../model/values.js';
import { mayRunAgain } from '../rules/shared/lifetime.js';
import { fieldWord } from '../rules/shared/words.js';
import {
  labeller,
  namesOf,
  placeWords,
  toHcl,
  toTypeScript,
  whyNoCode,
  type AdoptedResource,
} from './code.js';
import { codeNotes, deletionNote, newOwnerNotes, parentNotes } from './notes.js';
import { releaseSteps, type OldOwner } from './release.js';

type OwningState = Pick<ScannedState, 'source' | 'subjects'> & { readonly lineage: string | null };

interface HandoverRequest {
  readonly old: OldOwner & OwningState;
  /** The other scanned states and roots. */
  readonly others: readonly OwningState[];
  readonly isWanted: (name: string, address: string) => boolean;
  readonly tool: Tool;
}

interface Transfer {
  readonly adoptee: Adoptee;
  /** The old owner's resources for the action. There are several if they manage the same action. */
  readonly held: readonly [Action, ...Action[]];
  readonly names: readonly string[];
}

/** Finds the new owner's resource for an action. A resource that is already applied is preferred. */
function newOwnerFinder({
  old,
  others,
}: HandoverRequest): (held: Action, managers: readonly Action[]) => Action | undefined {
  const lineages = new Map(others.map(({ source, lineage }) => [source, lineage]));
  const unapplied = groupBy(
    others
      .flatMap(({ subjects }) => subjects.filter(isAction).filter(hasIdentity))
      .filter(({ stored, planned }) => !stored || planned),
    nameKey,
  );
  // The old state's backup, its plan, or its root scanned without the state is not a new owner.
  const isCopy = (other: Action, held: Action): boolean => {
    const lineage = lineages.get(other.source) ?? null;
    if (lineage !== null && old.lineage !== null) return lineage === old.lineage;
    return (
      other.address === held.address && (!held.block || !other.block || held.block.file === other.block.file)
    );
  };
  const mayBeAt = ({ place, accountAssumed }: Action, held: Action): boolean =>
    (place.region ?? held.place.region) === held.place.region &&
    (accountAssumed === true || (place.account ?? held.place.account) === held.place.account);
  return (held, managers) =>
    [
      ...managers.filter(({ source, stored, planned }) => source !== old.source && stored && !planned),
      ...(unapplied.get(hasIdentity(held) ? nameKey(held) : '') ?? []).filter((other) =>
        mayBeAt(other, held),
      ),
    ].find((other) => !other.isRemoved && !other.handover && !isCopy(other, held));
}

/** Why no code can be given for an action, and the way forward. */
function whyStays(
  held: readonly [Action, ...Action[]],
  names: readonly string[],
  now: Instant,
): string | null {
  const [{ kind, live }] = held;
  const onceDeclared = 'Once the new owner declares it, run this again with that owner among the targets.';
  if (standsAlone(kind))
    return `schedfix writes no code for EventBridge, since it does not hold the target. Copy its code, and import it. ${onceDeclared}`;
  if (live.status === 'unknown') return 'It was not compared with AWS, whose values the code must have.';
  if (live.status === 'missing')
    return 'AWS does not have it. Delete it from the old owner, or apply that to create it again.';
  const secrets = held.flatMap(({ secret = [] }) => secret.map(fieldWord));
  if (secrets.length > 0)
    return `A Pulumi secret, which schedfix never prints, holds its ${listOf(secrets)}. Write its code by hand. ${onceDeclared}`;
  if (!mayRunAgain(kind, live.values, now)) return 'It will not run again. Delete it from the old owner.';
  const why = whyNoCode(kind, names, live.values);
  return why && `${why} ${onceDeclared}`;
}

function transfersIn(forecasts: readonly Forecast[], request: HandoverRequest): Transfer[] {
  const { old, isWanted, tool } = request;
  const successorOf = newOwnerFinder(request);
  return forecasts.flatMap(({ family: { named }, members, parent, now }) =>
    members.flatMap(({ kind, nameInAws, subjects }) => {
      const [first, ...twins] = subjects.filter(({ source, stored }) => source === old.source && stored);
      if (!first || nameInAws === null) return [];
      const name = nameInAws;
      const held = [first, ...twins] as const;
      if (!held.some(({ address }) => isWanted(name, address))) return [];
      const [successor, names] = [successorOf(first, subjects), named ? namesOf(named, name) : []];
      const adoptee = {
        source: old.source,
        tool: successor?.tool ?? tool,
        kind,
        name,
        target: parent.name ?? '',
        account: parent.account,
        region: parent.region,
        skipped: successor ? null : whyStays(held, names, now),
        address: first.address,
        newOwner: successor
          ? {
              source: successor.source,
              address: successor.address,
              applied: successor.stored !== null && !successor.planned,
            }
          : null,
      };
      return { adoptee, held, names };
    }),
  );
}

function codeStep(
  declarations: readonly AdoptedResource[],
  tool: Tool,
): HandoverStep & { code: AdoptionFile } {
  const imports = declarations.filter(({ kind }) => actionSpec(kind).hasImport).length;
  const plan = `must import ${count(imports, 'action')}, create ${declarations.length - imports}, and change nothing else.`;
  if (tool === 'terraform')
    return {
      owner: 'new',
      instructions: [
        'Add this code to the new root module, under the provider for its account and region, and apply it.',
        `The plan ${plan}`,
      ],
      code: { language: 'hcl', text: `${declarations.map(toHcl).join('\n\n')}\n` },
    };
  const parts = ['import * as aws from "@pulumi/aws";', ...declarations.map(toTypeScript)];
  return {
    owner: 'new',
    instructions: [
      'Add this code to the new program, under the provider for its account and region, and run pulumi up.',
      `The preview ${plan}`,
      ...(imports > 0
        ? ['Afterwards, take out the import options: Pulumi replaces no resource that has one.']
        : []),
    ],
    code: { language: 'typescript', text: `${parts.join('\n\n')}\n` },
  };
}

function applySteps(actions: readonly Adoptee[]): HandoverStep[] {
  const waiting = actions.flatMap(({ newOwner }) => (newOwner?.applied === false ? newOwner : []));
  return Array.from(
    groupBy(waiting, ({ source }) => source),
    ([source, own]) => ({
      owner: 'new',
      instructions: [
        `Apply ${source}, which declares these and does not hold them yet:`,
        ...own.map(({ address }) => `  ${address}`),
      ],
      code: null,
    }),
  );
}

/** Between `state rm` and the edit of its configuration, the old root would re-create the actions that it has handed over. */
function unfinishedEdit(forecasts: readonly Forecast[], { old, isWanted }: HandoverRequest): HandoverStep[] {
  const addresses = forecasts
    .flatMap(({ members }) => members)
    .flatMap(({ name, subjects }) => {
      const own = subjects.filter(({ source }) => source === old.source);
      // After `state mv`, the surplus instance of a count has the name of an action that stays.
      const isRenumbered = own.some(({ stored }) => stored);
      return own
        .filter(({ stored, address }) => !stored && (isRenumbered || isWanted(name, address)))
        .map(({ address }) => `  ${address}`);
    });
  const instructions = [
    `Take what was handed over out of the configuration of ${old.source}, until its plan is empty.`,
    'Its state lacks these, so an apply would create them, over any action of the same name:',
    ...addresses,
  ];
  return addresses.length > 0 ? [{ owner: 'old', instructions, code: null }] : [];
}

/** The new owner's steps come first, so that an action never lacks an owner. */
export function handover(
  forecasts: readonly Forecast[],
  request: HandoverRequest,
  now: Instant,
): { actions: Adoptee[]; files: AdoptionFile[]; steps: HandoverStep[]; notes: string[] } {
  const { old, others, tool } = request;
  const transfers = transfersIn(forecasts, request);
  const moving = transfers.filter(({ adoptee }) => adoptee.skipped === null);
  const uncoded = moving.filter(({ adoptee }) => !adoptee.newOwner);
  const labelFor = labeller(others.flatMap(({ subjects }) => subjects.map(({ address }) => address)));
  const declarations = uncoded.flatMap(
    ({ adoptee, names, held: [{ kind, live, ignored }] }): AdoptedResource[] => {
      const values = liveValues(live);
      const remark = `In ${placeWords(adoptee)}.`;
      return values ? [{ kind, tool, label: labelFor(adoptee.name), names, values, ignored, remark }] : [];
    },
  );
  const coding = declarations.length > 0 ? [codeStep(declarations, tool)] : [];
  const actions = transfers.map(({ adoptee }) => adoptee);
  const leaving = moving.flatMap(({ held }) => held);
  return {
    actions,
    files: coding.map(({ code }) => code),
    steps: [
      ...coding,
      ...applySteps(actions),
      ...releaseSteps(old, leaving),
      ...unfinishedEdit(forecasts, request),
    ],
    notes: [
      ...transfers.flatMap(({ held }) => held.flatMap(deletionNote)),
      ...newOwnerNotes(actions),
      ...uncoded.flatMap(({ adoptee, held: [action] }) => codeNotes(adoptee, action, now)),
      ...parentNotes(forecasts, old, new Set(leaving)),
    ],
  };
}
