import { disorder } from '../forecast/bounds.js';
import type { Member } from '../forecast/forecast.js';
import { effective, effectiveSizes } from '../kinds/effective.js';
import { cached, unique } from '../model/collections.js';
import { listOf } from '../model/text.js';
import { SIZE_FIELDS, type SizeField, type Sizes } from '../model/values.js';
import { attributeName } from '../state/attributes.js';
import { defineRule } from './rule.js';
import { boundsClash, type WillLeave } from './shared/bounds.js';
import { editOrAdvise } from './shared/edit.js';
import { onDemandBase } from './shared/group.js';
import { isGone } from './shared/lifetime.js';
import { implicitZeros } from './shared/sizes.js';
import { fieldWord, toolWords } from './shared/words.js';

/** Every way to spell out the implicit zeros as 0 or as "leave alone", those that leave most alone first. */
function spellings(sent: Sizes, zeros: readonly SizeField[]): Sizes[] {
  // AWS needs at least one size, and nothing says which of three omitted ones was meant.
  if (SIZE_FIELDS.every((field) => sent[field] === null || zeros.includes(field))) return [sent];
  // Under a declared maximum of 0, the other sizes can be nothing else.
  if (sent.maxSize === 0 && !zeros.includes('maxSize')) return [sent];
  const leftAlone = (sizes: Sizes): number => zeros.filter((field) => sizes[field] === null).length;
  return zeros
    .reduce((ways, field) => ways.flatMap((sizes) => [{ ...sizes, [field]: null }, sizes]), [sent])
    .sort((left, right) => leftAlone(right) - leftAlone(left));
}

function notesOn(leftAlone: readonly SizeField[], isGroupKnown: boolean): string[] {
  if (leftAlone.length === 0) return [];
  const keepsBound = leftAlone.some((field) => field !== 'desiredCapacity');
  return [
    '-1 leaves a size as it is. If the 0 is meant, write 0.',
    ...(keepsBound && !isGroupKnown ? ["The group's own bounds are not known. Check that they fit."] : []),
  ];
}

const leftByMember = new WeakMap<Member, SizeField[]>();

/** The sizes that an action sends as 0 by mistake, and would leave alone once repaired. */
function sizesLeftByCure(member: Member): SizeField[] {
  return cached(leftByMember, member, () =>
    unique(
      member.subjects.flatMap((manager) => {
        const omitted = implicitZeros(manager);
        return omitted.filter((field) => spellings(effectiveSizes(manager), omitted)[0]?.[field] === null);
      }),
    ),
  );
}

export default defineRule({
  id: 'implicit-zero-size',
  title: 'An omitted size is sent as 0',
  severity: 'warning',
  kinds: ['group-schedule'],
  blamesProvider: true,
  allowsSecrets: true,
  preApply: true,
  judge(schedule, context) {
    const zeros = implicitZeros(schedule);
    if (!zeros[0] || isGone(schedule, context.now)) return null;
    const name = (field: SizeField): string => attributeName(schedule.tool, schedule.kind, field);
    const { apply, configuration } = toolWords(schedule);
    const base = onDemandBase(schedule, context.fleet);

    const refusal = (sizes: Sizes, willLeave?: WillLeave): string | undefined => {
      const atOnce = disorder(sizes);
      if (atOnce) return `The ${apply} will fail: ${atOnce.words}.`;
      if (zeros.includes('maxSize') && sizes.maxSize === 0 && base > 0)
        return `Every run will fail: the maximum 0 is below the group's on-demand base ${base}.`;
      const later = boundsClash(schedule, sizes, context, willLeave);
      return later ? `The run will fail: ${later.words}.` : undefined;
    };
    const sent = effectiveSizes(schedule);
    const refused = refusal(sent);
    const isGroupKnown = schedule.parent.status === 'found' || context.fleet.parentOf(schedule) !== undefined;
    // Leaving the minimum alone would break a working scale-down to 0, unless the group's is 0 already.
    const isGamble = (sizes: Sizes): boolean =>
      !isGroupKnown && zeros.includes('minSize') && sizes.minSize === null && sizes.desiredCapacity === 0;
    const unknown = SIZE_FIELDS.filter((field) => effective(schedule, field, null) === undefined);
    const candidates = unknown.length > 0 ? [] : spellings(sent, zeros);
    const cureGiven = (willLeave?: WillLeave): Sizes | undefined =>
      candidates.find((sizes) => !refusal(sizes, willLeave) && !isGamble(sizes));
    // The obstacle may be another action's implicit 0, which the same repair will remove.
    const isCuredToo: WillLeave = (other, bound) => {
      const member = context.fleet.forecastOf(schedule).members.find((one) => one.name === other);
      return member !== undefined && sizesLeftByCure(member).includes(bound);
    };
    const alone = cureGiven();
    const cure = alone ?? cureGiven(isCuredToo);
    const spelled = zeros.map((field) => ({ field, from: null, to: cure?.[field] ?? -1 }));
    const whyNoCure =
      unknown.length > 0
        ? `whether 0 or -1 fits depends on ${listOf(unknown.map(name))}, which the ${configuration} does not settle`
        : 'neither 0 nor -1 fits the other sizes';

    return {
      severity: refused ? 'error' : 'warning',
      field: zeros[0],
      message: `The ${configuration} omits ${listOf(zeros.map(name))}, so the provider sends 0.`,
      consequence: refused ?? `Each run sets the group's ${listOf(zeros.map(fieldWord))} to 0.`,
      ...(cure
        ? editOrAdvise(schedule, {
            summary: `Set ${listOf(spelled.map(({ field, to }) => `${name(field)} to ${to}`))}.`,
            changes: spelled,
            notes: [
              ...notesOn(
                zeros.filter((field) => cure[field] === null),
                isGroupKnown,
              ),
              ...(alone
                ? []
                : ["Repair the group's other schedules too: their omitted sizes would make this run fail."]),
            ],
          })
        : { advice: `Set ${listOf(zeros.map(name))} yourself: ${whyNoCure}.` }),
    };
  },
});
