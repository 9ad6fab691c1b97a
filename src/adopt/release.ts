// The steps by which the old owner forgets its actions, and leaves them in AWS.
import type { HandoverStep } from '../model/adoption.js';
import { formatPosition } from '../model/block.js';
import { groupBy, unique } from '../model/collections.js';
import type { ScannedState } from '../model/scanned.js';
import type { Action } from '../model/subject.js';
import { printable, shellCommand, shellWord } from '../model/text.js';
import { movedBlock, removedBlock } from '../rules/shared/move.js';
import { withoutKeys } from '../state/formats/address.js';
import { labeller } from './code.js';

export interface OldOwner extends Pick<ScannedState, 'source' | 'location' | 'tool' | 'subjects'> {
  /** The addresses of the state's resources that could not be read. */
  readonly unreadable: readonly string[];
  /** By address, a description of the `for_each` or list entry that creates each instance. */
  readonly entries: ReadonlyMap<string, string>;
}

const COUNT_INDEX = /\[(\d+)\]$/;

function listed({ entries }: OldOwner, actions: readonly Action[]): string[] {
  return actions.map(({ address, origin, block, programPosition }) => {
    const position = origin ?? block ?? programPosition;
    const place = entries.get(address) ?? (position && formatPosition(position));
    return `  ${address}${place ? ` (${place})` : ''}`;
  });
}

function step(instructions: string[], code: HandoverStep['code'] = null): HandoverStep {
  return { owner: 'old', instructions, code };
}

function pulumiSteps(owner: OldOwner, leaving: readonly Action[]): HandoverStep[] {
  const { source } = owner;
  const unretained = leaving.filter(({ isRetained }) => !isRetained);
  const retain = step(
    [
      `In the program of ${source}, add this option to these resources, and run pulumi up:`,
      ...listed(owner, unretained),
    ],
    { language: 'typescript', text: 'retainOnDelete: true\n' },
  );
  const drop = step([
    `${unretained.length > 0 ? 'Only after that update, delete' : 'Delete'} these resources from the program of ${source}, and run pulumi up:`,
    ...listed(owner, leaving),
    'The preview must mark each delete with [retain].',
    'Any other stack of that program would delete its own actions, so keep them declared for such a stack.',
  ]);
  return unretained.length > 0 ? [retain, drop] : [drop];
}

/** The moves that close the gaps in a `count`. Without them, each later instance is replaced, which can delete its action. */
function renumbering(leaving: readonly string[], kept: readonly string[]): [from: string, to: string][] {
  const blockOf = (address: string): string => address.replace(COUNT_INDEX, '');
  const indexOf = (address: string): number => Number(COUNT_INDEX.exec(address)?.[1]);
  const gaps = groupBy(leaving, blockOf);
  return kept
    .filter((address) => COUNT_INDEX.test(address))
    .sort((a, b) => indexOf(a) - indexOf(b))
    .flatMap((address): [string, string][] => {
      const { length: below } =
        gaps.get(blockOf(address))?.filter((gap) => indexOf(gap) < indexOf(address)) ?? [];
      return below === 0 ? [] : [[address, `${blockOf(address)}[${indexOf(address) - below}]`]];
    });
}

function stateCommand({ location }: OldOwner, ...words: string[]): string {
  const { tool = 'terraform', workspace = null } = location.type === 'terraform-cli' ? location : {};
  const command = shellCommand([tool, 'state', ...words]);
  return workspace === null ? command : `TF_WORKSPACE=${shellWord(workspace)} ${command}`;
}

/**
 * A `removed` block names a whole block that has left the configuration. So an instance whose block stays, as a
 * module's may, is first moved to an address of its own.
 */
function forgettingBlocks(leaving: readonly Action[], kept: readonly string[]): string[] {
  const staying = new Set(kept.map(withoutKeys));
  const labelFor = labeller(kept);
  return unique(
    leaving.flatMap(({ address, identity }) => {
      const block = withoutKeys(address);
      if (!block.startsWith('module.') && !staying.has(block)) return removedBlock(printable(block));
      const alone = printable(
        `${block.split('.').at(-2) ?? ''}.${labelFor(`handed_over_${identity?.name ?? ''}`)}`,
      );
      return [movedBlock(printable(address), alone), removedBlock(alone)];
    }),
  );
}

function terraformSteps(owner: OldOwner, all: readonly Action[]): HandoverStep[] {
  const { source, subjects, unreadable } = owner;
  const leaving = all.filter(({ handover }) => !handover);
  if (leaving.length === 0)
    return [
      step([`Apply the root of ${source}. It has the removed blocks, and its plan must destroy nothing.`]),
    ];

  const addresses = leaving.map(({ address }) => address);
  const isLeaving = new Set(addresses);
  const others = subjects.filter(({ address }) => !isLeaving.has(address));
  const addressesOf = (some: typeof others): string[] => [
    ...some.map(({ address }) => address),
    ...unreadable,
  ];
  const moves = renumbering(
    addresses,
    addressesOf(others.filter(({ stored, handover }) => stored && !handover)),
  );
  const commands = [
    stateCommand(owner, 'rm', ...addresses),
    ...moves.map((move) => stateCommand(owner, 'mv', ...move)),
  ];
  const elsewhere = 'Any other workspace or root that shares this code must keep its own actions declared.';
  if (moves.length > 0)
    return [
      // Some shells run a pasted "#" line, so these instructions must contain no text from a state or from AWS.
      step(
        [
          'Run this in the old root, with its workspace selected. Let nobody apply there until the next step is done.',
          'The instances of a count that stay get new numbers, or the next apply would replace them.',
        ],
        { language: 'shell', text: `${commands.join(' &&\n')}\n` },
      ),
      step([
        `Take these out of the configuration of ${source}. Its plan must then be empty:`,
        ...listed(owner, leaving),
        elsewhere,
      ]),
    ];
  const instructions = [
    `In one change, take these out of the configuration of ${source}, and add the blocks below to its root module:`,
    ...listed(owner, leaving),
    'Apply it. The plan must destroy nothing.',
    elsewhere,
  ];
  const text = `${forgettingBlocks(leaving, addressesOf(others)).join('\n\n')}\n`;
  return [{ ...step(instructions, { language: 'hcl', text }), fallback: commands }];
}

export function releaseSteps(owner: OldOwner, leaving: readonly Action[]): HandoverStep[] {
  if (leaving.length === 0) return [];
  return (owner.tool === 'pulumi' ? pulumiSteps : terraformSteps)(owner, leaving);
}
