// The candidate deletions that would remove an action. The drafter later tests whether a candidate does that, and no more.
import { formatAddress, type Segment } from '../../declared/address.js';
import type { ModuleScope } from '../../declared/evaluate/scope.js';
import { Unknown } from '../../declared/evaluate/value.js';
import { Evaluation } from '../../declared/evaluation.js';
import type { Instance } from '../../declared/instance.js';
import { entriesMaking, repeaterOf, type EntrySite } from '../../declared/origins/entries.js';
import { follow } from '../../declared/origins/follow.js';
import { whyNotEditableAt } from '../../declared/origins/not-editable.js';
import { withDescendants } from '../../hcl/tree.js';
import { formatPosition, type Position, type EditSite } from '../../model/block.js';
import { groupBy } from '../../model/collections.js';
import type { Subject } from '../../model/subject.js';
import { REFUSALS } from '../refusals.js';
import type { ScanForEdits } from '../request.js';
import { inDownload, readOnlyReason, type EditRequest } from './choices.js';
import { loadWhole } from './load-whole.js';

/** An entry of a map or a list. Without `entry`, the whole block that ends at the site. */
export type Cut = EditSite & Partial<Pick<EntrySite, 'entry'>>;

/** The resource's own block, then the module calls above it. */
function levelsOf(scope: ModuleScope, step: Segment): [ModuleScope, Segment][] {
  return [[scope, step], ...(scope.caller ? levelsOf(scope.caller.scope, scope.caller.step) : [])];
}

/** Why the resource block itself must stay. `going` has the addresses of all the actions that are being removed. */
function whyKept(
  subject: Subject,
  { scope, step, block }: Instance,
  going: ReadonlySet<string>,
): string | undefined {
  const [repeater, instances] = [repeaterOf(scope, step.name), scope.instances(step.name)];
  const keys = instances instanceof Unknown ? [] : [...instances.keys()];
  const allGo = keys.every((key) => going.has(formatAddress([...scope.address, { ...step, key }])));
  const end = repeater && follow(repeater).end;
  // A block such as `for_each = var.schedules` is meant to stay, even with no instances left.
  const isFed =
    typeof step.key === 'string' &&
    repeater &&
    withDescendants([repeater.expression]).some(({ type }) => type === 'attribute');
  const own: Position = end?.file
    ? { file: end.file, line: end.line }
    : block.downloaded
      ? (subject.origin ?? block)
      : block;
  if (isFed || (!allGo && typeof step.key === 'string'))
    return `${formatPosition(own)}: The key "${step.key}" of for_each ${whyNotEditableAt(end ?? null, undefined)}`;
  if (block.downloaded)
    return inDownload(
      subject,
      subject.origin ?? block,
      'holds the block, and no entry of a map or a list makes the action',
    );
  if (!allGo)
    return `${formatPosition(own)}: count makes other instances too, and no item of a list makes this one. Lowering it may renumber them, so make the change by hand.`;
  if (block.file.endsWith('.json'))
    return `${formatPosition(block)}: A block in JSON is not deleted. Delete it by hand, or in what writes the file.`;
  return readOnlyReason(block);
}

function cutsOf(subject: Subject, instance: Instance, going: ReadonlySet<string>): Cut[] | string {
  const levels = levelsOf(instance.scope, instance.step);
  for (const [scope, { name, key }] of levels) {
    const [instances, repeater] = [scope.instances(name), repeaterOf(scope, name)];
    const place = repeater?.file
      ? { file: repeater.file, line: repeater.line }
      : (subject.origin ?? instance.block);
    if (instances instanceof Unknown)
      return `${formatPosition(place)}: ${typeof key === 'string' ? 'for_each' : 'count'} ${whyNotEditableAt(null, instances)}`;
  }
  const [own = [], ...above] = levels.map(([scope, step]) => entriesMaking(scope, step));
  const { file, line, end } = instance.block;
  const [block, kept] = [{ file, line, end }, whyKept(subject, instance, going)];
  const isInline =
    own.length > 0 && own.every((one) => one.file === file && one.line >= line && one.end < end);
  const cuts = [
    ...(!kept && isInline ? [block] : []),
    ...own,
    ...above.flat(),
    ...(!kept && own.length === 0 ? [block] : []),
  ];
  const distinct = [...new Map(cuts.map((cut) => [JSON.stringify(cut), cut])).values()];
  return kept && distinct.length === 0 ? kept : distinct;
}

/** For each removal, its cuts with the best first, or why there is none. An action that the source lacks needs no cut. */
export async function cutsFor<R extends EditRequest>(
  requests: readonly R[],
  { states }: ScanForEdits,
): Promise<Map<R, readonly Cut[] | string>> {
  const found = new Map<R, readonly Cut[] | string>();
  const removals = groupBy(
    requests.filter(({ removes }) => removes),
    ({ subject }) => subject.source,
  );
  for (const [source, own] of removals) {
    const { loading, subjects = [] } = states.find((state) => state.source === source) ?? {};
    const configuration = loading && (await loadWhole(loading)).configuration;
    const stored = subjects.filter((subject) => subject.stored ?? subject.planned);
    const evaluation = configuration?.root && new Evaluation(configuration.root, configuration, stored);
    const going = new Set(own.flatMap(({ subject }) => evaluation?.currentAddress(subject.address) ?? []));
    for (const request of own) {
      const { subject } = request;
      const instance = evaluation?.find(subject.address);
      found.set(
        request,
        instance ? cutsOf(subject, instance, going) : subject.isRemoved ? [] : REFUSALS.undeclared,
      );
    }
  }
  return found;
}
