// An edit is made for all the resources that it reaches, or for none, so a finding's command must select them all.
import { cached, groupBy, unique } from '../model/collections.js';
import type { Repair } from '../model/finding.js';
import { escapeGlob, matchesGlob } from '../model/glob.js';
import type { Resource } from '../model/resource.js';
import type { Subject } from '../model/subject.js';
import type { Field } from '../model/values.js';
import { withAnyKeys, withoutKeys } from '../state/formats/address.js';
import type { KnownState } from './add-context.js';

export interface Selection {
  readonly states: readonly KnownState[];
  readonly globs: readonly string[];
}

export type SelectEdit = (subject: Subject, repairs: readonly Repair[]) => Selection;

interface Use {
  readonly known: KnownState;
  readonly address: string;
}

/** A command that names more states is of no use to a reader. It then names its own, and is told why that fails. */
const MAX_STATES = 10;

/** The literals, missing keys and blocks that edits of these fields would change. */
function placesOf({ origins, block }: Resource, fields: readonly Field[], ignores: boolean): string[] {
  const slots = fields.flatMap((field) => origins?.[field]?.slots.slice(0, 1) ?? []);
  const places = slots.map(({ file, end, key = '' }) => `${file} ${end} ${key}`);
  return ignores && block ? [...places, `${block.file} ${block.end}`] : places;
}

/** One glob for the instances of a block where it matches just these, and else their addresses. */
function globsFor(addresses: readonly string[], { resources }: KnownState): string[] {
  return [...groupBy(unique(addresses), withoutKeys).values()].flatMap((instances) => {
    const glob = withAnyKeys(instances[0]);
    const matches = (): string[] =>
      unique(resources.map(({ address }) => address)).filter((address) => matchesGlob(glob, address));
    return instances.length > 1 && matches().length === instances.length ? glob : instances.map(escapeGlob);
  });
}

export function editSelector(states: readonly KnownState[]): SelectEdit {
  const usesByEdit = new Map<string, Map<string, Use[]>>();
  const globsByUses = new Map<readonly Use[], string[]>();

  return (subject, repairs) => {
    const edits = repairs.filter(({ target }) => target === 'configuration');
    const fields = edits.flatMap(({ changes }) => changes.map(({ field }) => field));
    const ignores = edits.some(({ ignore }) => ignore);
    const byPlace = cached(usesByEdit, `${fields.join()} ${String(ignores)}`, () => {
      const uses = states.flatMap((known) =>
        known.resources.flatMap((resource) =>
          placesOf(resource, fields, ignores).map((place) => ({ place, known, address: resource.address })),
        ),
      );
      const grouped = [...groupBy(uses, ({ place }) => place)];
      return new Map(
        grouped.filter(([, some]) => unique(some.map(({ known }) => known)).length <= MAX_STATES),
      );
    });

    const shared = placesOf(subject, fields, ignores)
      .map((place) => byPlace.get(place))
      .filter((uses) => uses !== undefined);
    const globs = shared.flatMap((uses) =>
      cached(globsByUses, uses, () =>
        [...groupBy(uses, ({ known }) => known)].flatMap(([known, own]) =>
          globsFor(
            own.map(({ address }) => address),
            known,
          ),
        ),
      ),
    );
    return {
      states: unique(shared.flat().map(({ known }) => known)),
      globs: globs.length > 0 ? unique(globs) : [escapeGlob(subject.address)],
    };
  };
}
