// Traces an instance back to the map key or list item that creates it.
import { argumentOf, withDescendants } from '../../hcl/tree.js';
import type { EditSite } from '../../model/block.js';
import type { Segment } from '../address.js';
import { repetitionOf } from '../evaluate/repetition.js';
import type { ModuleScope } from '../evaluate/scope.js';
import { entriesOf, formulaOf, Mapping, Sequence, toText, type Evaluated } from '../evaluate/value.js';
import { follow, followToOwner, membersOf, valueOf } from './follow.js';
import { leadTo, moduleFrame, within, type Frame, type Lead } from './frame.js';

/** Where the map key or list item `entry` is written: the position is the map's end for a key, and the item's end for an item. */
export interface EntrySite extends EditSite {
  readonly entry: string | number;
}

/** The path step for an item of a Terraform set. Such an item has no key, so the search goes by value. */
const IN_SET = '\0';

/** Whether `item` is the `written` value, allowing for the conversions and defaults of a variable's type. */
function became(written: Evaluated, item: Evaluated | undefined): boolean {
  if (written instanceof Mapping && item instanceof Mapping)
    return [...written.members].every(([key, member]) => became(member, item.members.get(key)));
  return item !== undefined && (toText(written) ?? formulaOf(written)) === (toText(item) ?? formulaOf(item));
}

/** Where the collection's entries that match `picks` are written. */
function makersAmong(
  collection: Lead,
  picks: (key: Evaluated, item: Evaluated, index: number) => boolean,
): EntrySite[] {
  const value = valueOf(collection, collection.expression);
  const isSet = value instanceof Sequence && value.isSet;
  return (entriesOf(value) ?? [])
    .filter(([key, item], index) => picks(key, item, index))
    .flatMap(([key, item]) =>
      makersOf({ ...collection, path: [isSet ? IN_SET : (toText(key) ?? '')] }, item),
    );
}

/** Where the current items of the enclosing `for` expressions are written, the innermost loop first. */
function makersOfRounds({ bound, names }: Frame): EntrySite[] {
  return [...bound].reverse().flatMap(([name, leadOf]) => {
    const lead = name === 'each' ? undefined : leadOf([]);
    return lead ? makersOf({ ...lead, path: [lead.path[0] ?? IN_SET] }, names.get(name)) : [];
  });
}

function makersOf(lead: Lead, item: Evaluated): EntrySite[] {
  const owner = followToOwner(lead);
  const [key, deeper] = owner?.path ?? [];
  if (!owner || key === undefined || deeper !== undefined) return [];
  const { expression, frame, file, line } = owner;
  if (expression.type === 'call')
    return expression.operands.flatMap((operand) =>
      makersAmong(within(owner, operand), (name, value) =>
        became(expression.name === 'keys' ? name : value, item),
      ),
    );
  if (expression.type !== 'for' && expression.type !== 'object' && expression.type !== 'tuple') return [];
  if (key === IN_SET) return makersAmong(owner, (_, value) => became(value, item));
  if (expression.type === 'for')
    return makersOfRounds(membersOf(owner, expression)?.get(key)?.frame ?? frame);
  // An entry in a loop's body serves every iteration, so the item that is looped over is taken instead.
  if ([...frame.bound.keys()].some((name) => name !== 'each')) return makersOfRounds(frame);
  const isList = expression.type === 'tuple';
  const end = (isList ? expression.items[Number(key)] : expression)?.at?.end;
  return file === null || end === undefined
    ? []
    : [{ file, line, end, key, isBeside: isList, entry: isList ? Number(key) : key }];
}

/** The `count` or `for_each` of a resource or a module call. */
export function repeaterOf(scope: ModuleScope, name: string): Lead | undefined {
  const body = scope.bodyOf(name);
  const argument = body && argumentOf(body, repetitionOf(body));
  return argument && leadTo(argument, moduleFrame(scope));
}

/** The entries whose deletion might remove this instance of a resource or module call, the likeliest first. */
export function entriesMaking(scope: ModuleScope, { name, key }: Segment): EntrySite[] {
  const repeater = repeaterOf(scope, name);
  if (!repeater) return [];
  if (typeof key === 'string') return makersAmong(repeater, (each) => toText(each) === key);
  const count = follow(repeater).end ?? repeater;
  return withDescendants([count.expression])
    .flatMap((part) => (part.type === 'call' && part.name === 'length' ? part.operands : []))
    .flatMap((list) => makersAmong(within(count, list), (_key, _item, index) => index === key));
}
