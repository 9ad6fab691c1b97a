import { effective } from '../kinds/effective.js';
import { actionSpec, isAction, isParent, parentSpec, standsAlone } from '../kinds/index.js';
import { hasIdentity, memberKey } from '../kinds/keys.js';
import { type ResizedKind, parseResized, RESIZED } from '../kinds/resized.js';
import { groupBy, unique } from '../model/collections.js';
import type { Effect } from '../model/effect.js';
import type { ActionKind, Identity, Kind, Named, ParentKind, Place } from '../model/resource.js';
import { liveValues, type Action, type Live, type Observation, type Subject } from '../model/subject.js';
import { compareText } from '../model/text.js';
import {
  SIZE_FIELDS,
  type ActionValues,
  type FieldValues,
  type Instant,
  type LiveParentValues,
  type ParentValues,
} from '../model/values.js';
import { sets } from './bounds.js';
import {
  scheduledAction,
  simulate,
  type Resets,
  type ScheduledAction,
  type Setup,
  type Simulation,
} from './simulation.js';
import { asApplied, asIntended, resizesOf, secretsIn } from './values.js';

/** What actions resize, such as a group or a database. Each part of its name is `null` where it is not known, and for a job. */
export interface Parent {
  readonly kind: ResizedKind;
  /** Such as the group's name, or the target's resource id. */
  readonly name: string | null;
  readonly dimension: string | null;
  readonly account: string | null;
  readonly region: string | null;
  /** Only where `name` is computed: the resource that declares the group or target, or else an action on it. */
  readonly knownBy?: { readonly kind: Kind; readonly source: string; readonly address: string };
}

/** A group or target with its scheduled actions, as a scan found them. */
export interface Family {
  /** The group's or scalable target's names in AWS. `null` where they are unknown, or there is no such group or target. */
  readonly named: Named<ParentKind> | null;
  /** The family is a list of EC2 instances, and other actions start or stop only some of them. */
  readonly isShared?: boolean;
  readonly place: Place;
  /** The family's actions that the scanned states hold. */
  readonly actions: readonly Action[];
  /** The group or target itself, where a scanned state holds it. */
  readonly resource: Subject<ParentKind> | undefined;
  /**
   * The family's resources that a plan updates, replaces or destroys, as they are before the
   * apply. A target's ECS service counts too.
   */
  readonly prior: readonly Subject[];
  /** The ECS service or node group that this group or target resizes, as a plan leaves that resource. */
  readonly holder?: Subject | undefined;
  /** What AWS returned for the family. */
  readonly observations: readonly Pick<Observation<ActionKind>, 'parent' | 'neighbours' | 'readAt'>[];
}

/** One action on a group or target. */
export interface Member {
  readonly kind: ActionKind;
  /** The action's name in simulations: its `memberKey`, or its address where its name is computed. */
  readonly name: string;
  /** `null` where the configuration computes the name. */
  readonly nameInAws: string | null;
  /** The resources that manage the action: none if it is unmanaged, and several if they share it. */
  readonly subjects: readonly Action[];
  readonly live: Live<ActionValues>;
  /** The action before the apply, if a plan updates, replaces or destroys it. */
  readonly prior: Action | undefined;
}

export function memberName(action: Action): string {
  if (hasIdentity(action)) return memberKey(action);
  // A schedule's name is unique only within its schedule group, which may be the computed part.
  return (standsAlone(action.kind) ? undefined : action.knownNames?.name) ?? action.address;
}

/** A job resizes nothing known, and so has no sizes and no neighbours. */
export function isJob({ parent }: Forecast): boolean {
  return parent.kind === 'job';
}

/**
 * Whether a plan's destroy may leave an action deleted in AWS. AWS knows an action only by its name, so the destroy also deletes
 * what another resource has just created under that name.
 */
export function isLost({ subjects, prior }: Pick<Member, 'subjects' | 'prior'>): boolean {
  if (!prior?.isDeleted) return false;
  const isSuccessor = ({ source, address }: Action): boolean =>
    source === prior.source && address === prior.address;
  return prior.createsFirst === true || !subjects.some(isSuccessor);
}

/** What the actions on one group or target add up to. Each of its simulations is made when first asked for. */
export class Forecast {
  #parent: Parent | undefined;
  #members: readonly Member[] | undefined;
  #intended: Simulation | undefined;
  #live: Simulation | undefined;
  #applied: Simulation | undefined;

  constructor(
    readonly family: Family,
    readonly now: Instant,
  ) {}

  get parent(): Parent {
    if (this.#parent) return this.#parent;
    const {
      place: { account, region },
      actions,
      resource,
    } = this.family;
    const label = this.#label();
    const by = label.name === null ? (resource ?? actions[0]) : undefined;
    const knownBy = by && label.kind !== 'job' && { kind: by.kind, source: by.source, address: by.address };
    return (this.#parent = Object.assign({}, label, { account, region }, knownBy && { knownBy }));
  }

  /** An ECS service with no scalable target is named as its schedules name it. */
  #label(): Pick<Parent, 'kind' | 'name' | 'dimension'> {
    const { named, actions, resource, prior } = this.family;
    const rules = this.members.map(({ kind }) => actionSpec(kind).parent).find(Boolean);
    // An action whose own name is computed may still give that of its group or target.
    const known =
      rules || resource || this.liveParent
        ? (named ?? rules?.of((actions[0]?.knownNames ?? {}) as Identity<ActionKind>))
        : undefined;
    if (known) {
      const label: Partial<Parent> = parentSpec(known.kind).label(known.identity);
      return { kind: known.kind, name: label.name ?? null, dimension: label.dimension ?? null };
    }
    const [managed] = [...actions, ...prior.filter(isAction)];
    const resizes = managed
      ? resizesOf(managed)
      : this.members.map(({ live }) => liveValues(live)?.resizes)[0];
    return { dimension: null, ...parseResized(resizes) };
  }

  /** Every action on the group or target, managed or not, sorted by name. */
  get members(): readonly Member[] {
    return (this.#members ??= membersOf(this.family));
  }

  memberFor(action: Action): Member {
    const name = memberName(action);
    const alone = {
      kind: action.kind,
      name,
      nameInAws: nameInAws(action),
      subjects: [action],
      live: action.live,
      prior: undefined,
    };
    return this.members.find((member) => member.name === name) ?? alone;
  }

  /** The group or target as AWS has it. */
  get liveParent(): LiveParentValues | null {
    return this.family.observations.map(({ parent }) => liveValues(parent)).find(Boolean) ?? null;
  }

  /** The group or target before a plan updates, replaces or destroys it. */
  get priorParent(): Subject<ParentKind> | undefined {
    return this.family.prior.find(isParent);
  }

  /** The sizes that a plan changes in the group or target itself, or in its service or node group, by resource. */
  get resizes(): { subject: Subject; sizes: Effect['sizes'] }[] {
    const { resource, holder, prior } = this.family;
    return [resource, holder].flatMap((subject) => {
      const before: FieldValues | null | undefined = prior.find(({ kind }) => kind === subject?.kind)?.stored;
      const after: FieldValues | null | undefined = subject?.stored;
      const sizes = SIZE_FIELDS.flatMap((field) => {
        const [from = null, to = null] = [before?.[field], after?.[field]];
        return from === null || to === null || from === to ? [] : { field, from, to };
      });
      return subject && sizes.length > 0 ? { subject, sizes } : [];
    });
  }

  /**
   * Whether AWS said which actions the group or target has. Where no action is in state yet,
   * any answer about the group or target counts.
   */
  get isCompared(): boolean {
    const { actions, observations } = this.family;
    if (this.members.some(({ live }) => live.status !== 'unknown')) return true;
    return (
      actions.every(({ stored }) => !stored) && observations.some(({ parent }) => parent.status !== 'unknown')
    );
  }

  /** Whether a Terraform plan or a Pulumi preview holds any of the family's resources. */
  get isPlanned(): boolean {
    const { actions, resource, prior } = this.family;
    return prior.length > 0 || [resource, ...actions].some((subject) => subject?.planned !== undefined);
  }

  /**
   * Whether a plan destroys the group or service without replacing it. Destroying only a
   * scalable target leaves its service running.
   */
  get isDestroyed(): boolean {
    const { actions, resource, holder } = this.family;
    return (
      this.#losesActions &&
      !holder &&
      actions.every(({ planned }) => !planned) &&
      resource?.planned !== 'create'
    );
  }

  /** Deleting a group, a target or a service deletes its actions in AWS, also those that the plan leaves alone. */
  get #losesActions(): boolean {
    return this.family.prior.some((one) => one.isDeleted && !isAction(one));
  }

  /** The managed actions as they were last applied, with nothing suspended. */
  get intended(): Simulation {
    const meant = (member: Member): ScheduledAction[] =>
      member.subjects[0] ? [scheduledAction(member, asIntended(member.subjects[0], this.now))] : [];
    return (this.#intended ??= simulate({
      ...this.#setupWith(this.members.flatMap(meant)),
      suspended: false,
    }));
  }

  /** What will happen as things stand. For an action that was not compared with AWS, the intended values stand in. */
  get live(): Simulation {
    // With no live values and no plan, even an action that is not applied yet counts: there is nothing else to go on.
    const takesNew = (): boolean => !this.isCompared && !this.isPlanned;
    const standing = (member: Member): ScheduledAction[] => {
      const { subjects, live, prior } = member;
      if (live.status !== 'unknown')
        return live.status === 'found'
          ? [scheduledAction(member, Object.assign({}, live.values, secretsIn(subjects[0])))]
          : [];
      if (prior?.stored) return [scheduledAction(member, prior.stored)];
      const subject = subjects.find(({ stored }) => stored !== null || takesNew());
      return subject ? [scheduledAction(member, asIntended(subject, this.now))] : [];
    };
    return (this.#live ??= simulate(this.#setupWith(this.members.flatMap(standing))));
  }

  /** What will happen after the next apply. An action that is gone from AWS stays gone, unless a plan creates it. */
  get applied(): Simulation {
    const sent = ({
      kind,
      name,
      subjects,
      live,
      prior,
    }: Member): [string, Omit<ScheduledAction, 'name'> | null][] => {
      const subject = subjects.find(({ planned }) => planned) ?? subjects[0];
      const isSent = subject?.planned === 'create' || subject?.planned === 'update';
      if (isLost({ subjects, prior }) || (!isSent && (prior || (this.#losesActions && !standsAlone(kind)))))
        return [[name, null]];
      if (!subject || subject.planned === 'none' || (!isSent && live.status === 'missing')) return [];
      return [[name, Object.assign({}, asApplied(subject, prior?.stored), { kind })]];
    };
    return (this.#applied ??= this.live.with(new Map(this.members.flatMap(sent)), this.#resets()));
  }

  /** What a report shows: `applied` for a plan, else `live`. */
  get expected(): Simulation {
    return this.isPlanned ? this.applied : this.live;
  }

  /** A value of the group or target itself as the next apply sends it, or `null` if that is not known. */
  #sent<F extends keyof ParentValues>(field: F): ParentValues[F] | null {
    const { resource } = this.family;
    return (resource && effective<ParentValues, F>(resource, field, null)) ?? null;
  }

  /** What a plan changes in the group or target itself. */
  #resets(): Resets {
    const { resource } = this.family;
    const before = this.priorParent?.stored;
    const resized = this.resizes.flatMap(({ sizes }) => sizes.map(({ field, to }) => [field, to] as const));
    const { holder } = this.family;
    if (this.priorParent?.isDeleted && holder && !resource?.planned) {
      // With no target, a service has no bounds, and keeps the count that the plan gives it.
      const { desiredCapacity = null }: FieldValues = holder.stored ?? {};
      return { reset: { minSize: null, maxSize: null, desiredCapacity } };
    }
    if (!resource || !before) return resized.length > 0 ? { reset: Object.fromEntries(resized) } : {};
    const bounds = (['minSize', 'maxSize'] as const).filter(
      (field) => resource.planned === 'create' || this.#sent(field) !== before[field],
    );
    return {
      reset: Object.fromEntries([...resized, ...bounds.map((field) => [field, this.#sent(field)] as const)]),
      onDemandBase: this.#sent('onDemandBase') ?? 0,
      suspended: this.#sent('suspended') ?? false,
    };
  }

  /** The group's or target's own values are from AWS, else from its state, else from its configuration. */
  #setupWith(actions: readonly ScheduledAction[]): Setup {
    const { now, liveParent } = this;
    const { resource, observations, isShared } = this.family;
    const sizing = isShared ? 'shared' : RESIZED[this.parent.kind].sizing;
    const known: ParentValues | null | undefined = liveParent ?? this.priorParent?.stored ?? resource?.stored;
    const own = <F extends keyof ParentValues>(field: F): ParentValues[F] | null =>
      known ? known[field] : this.#sent(field);
    // Where no action sets the desired capacity it follows the load, and only a group at zero is sure to stay there.
    const desired = liveParent?.desiredCapacity ?? null;
    const isScheduled = desired === 0 || actions.some((action) => sets(action, 'desiredCapacity'));
    const witness = observations.find(({ parent }) => parent.status === 'found');
    // A plan begins with a refresh.
    const refreshedAt = this.priorParent ? now : null;
    return {
      now,
      ...(sizing !== 'bounds' && { sizing }),
      actions,
      minSize: own('minSize'),
      maxSize: own('maxSize'),
      desiredCapacity: isScheduled ? desired : null,
      readAt: witness ? witness.readAt : refreshedAt,
      onDemandBase: own('onDemandBase') ?? 0,
      suspended: own('suspended') ?? false,
    };
  }
}

/** By account, region and name, so that no report depends on the order in which states were read. */
export function sortedForecasts(forecasts: readonly Forecast[]): Forecast[] {
  const keyOf = ({ parent, family: { actions } }: Forecast): string => {
    const { account, region, name, dimension, kind } = parent;
    return JSON.stringify([account, region, name, dimension, kind, actions[0]?.source, actions[0]?.address]);
  };
  return forecasts
    .map((forecast) => ({ forecast, key: keyOf(forecast) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ forecast }) => forecast);
}

function nameInAws({ identity, knownNames }: Action): string | null {
  return (identity ?? knownNames)?.name ?? null;
}

function membersOf({ actions, prior, observations }: Family): Member[] {
  const outgoing = groupBy(prior.filter(isAction), memberName);
  const managed = groupBy(actions, memberName);
  const inAws = new Map(
    unique(observations.map(({ neighbours }) => neighbours)).flatMap((all) => [...(all ?? [])]),
  );
  return unique([...managed.keys(), ...outgoing.keys(), ...inAws.keys()])
    .sort(compareText)
    .flatMap((name): Member | [] => {
      const subjects = (managed.get(name) ?? []).toSorted(
        (a, b) => compareText(a.source, b.source) || compareText(a.address, b.address),
      );
      const neighbour = inAws.get(name);
      const compared = subjects.find(({ live }) => live.status !== 'unknown')?.live;
      const live =
        compared ?? (neighbour ? { status: 'found', values: neighbour.values } : { status: 'unknown' });
      const leaving = outgoing.get(name);
      const [owner, gone] = [
        subjects[0] ?? leaving?.[0],
        leaving?.find(({ isDeleted }) => isDeleted) ?? leaving?.[0],
      ];
      const names = owner
        ? { kind: owner.kind, nameInAws: nameInAws(owner) }
        : neighbour && { kind: neighbour.kind, nameInAws: neighbour.identity.name };
      return names ? { name, subjects, live, prior: gone, ...names } : [];
    });
}
