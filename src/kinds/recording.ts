// Live values from saved output of the AWS CLI. Each kind says which of its lists it reads.
import { z } from 'zod';
import { cached, groupBy } from '../model/collections.js';
import { formatPath, whyNotJson } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import { parseInstant } from '../model/instant.js';
import type { Scope } from '../model/resource.js';
import type { Instant } from '../model/values.js';
import { isParent, LIVE_KINDS, liveSpec } from './index.js';
import { familyKey, placeKey } from './keys.js';
import type { Listings, Recorded } from './kind.js';
import { LiveData } from './live-data.js';

/** Version 1 of the AWS CLI prints seconds since 1970. */
export const time = z.union([z.string(), z.number()]).transform((raw, context) => {
  const date = new Date(typeof raw === 'number' ? raw * 1000 : (parseInstant(raw) ?? NaN));
  if (Number.isNaN(date.getTime()))
    context.addIssue({ code: 'custom', message: 'Expected a time with an offset' });
  return date;
});
export const arn = z.string().regex(/^arn:[^:]+:[^:]+:[^:]+:[^:]+:/, 'Expected an ARN');
export const size = z.number().int().optional();
export const text = z.string().optional();
export const action = {
  ScheduledActionName: z.string(),
  ScheduledActionARN: arn,
  StartTime: time.optional(),
  EndTime: time.optional(),
};

export function listing<Shape>(shape: z.ZodType<Shape>, read: (shape: Shape) => Recorded): Listings[string] {
  return z.array(shape.transform(read));
}

/** A `get` or a `describe` prints one thing with no list around it, and `jq -s` makes a bare list of those. */
function asListing(document: unknown): unknown {
  const things = z
    .array(z.looseObject({ Arn: arn }))
    .min(1)
    .safeParse([document].flat()).data;
  return things ? Object.fromEntries(groupBy(things, ({ Arn }) => Arn.split(':')[2])) : document;
}

function parseRecording(
  file: string,
  json: string,
  listings: Listings,
): { recorded: Recorded[]; isWhole: boolean } {
  const refusal = (cause: string): SchedfixError =>
    new SchedfixError(
      'invalid-recording',
      `${file} ${cause}. Record it with: aws autoscaling describe-scheduled-actions --output json, or the same for application-autoscaling. For EventBridge, use aws events list-rules, or aws scheduler get-schedule, whose outputs "jq -s" can join.`,
    );
  let document: unknown;
  try {
    document = JSON.parse(json);
  } catch (error) {
    throw refusal(whyNotJson(json, error));
  }
  const { data = {}, error } = z.object(listings).partial().safeParse(asListing(document));
  const issue = error?.issues[0];
  if (issue?.path.length)
    throw refusal(`is not a valid recording (${formatPath(issue.path)}: ${issue.message})`);
  if (Object.keys(data).length === 0) throw refusal('is no output of the AWS CLI that schedfix reads');
  const isPaged = z.object({ NextToken: z.string().min(1) }).safeParse(document).success;
  return { recorded: Object.values(data).flatMap((list) => list ?? []), isWhole: !isPaged };
}

interface RecordingPlace {
  readonly scope: Scope;
  readonly data: LiveData;
}

/** The account and region of an item with no ARN: those of the rest of its file, else of its actions. `undefined` if several fit. */
function placeOf(
  { item, account }: Recorded,
  ofFile: readonly RecordingPlace[],
  all: readonly RecordingPlace[],
): RecordingPlace | undefined {
  const fitting = (ofFile.length > 0 ? ofFile : all).filter(
    ({ scope }) => scope.account === (account ?? scope.account),
  );
  const [only, other] =
    fitting.length > 1 ? fitting.filter(({ data }) => data.scheduled.has(familyKey(item))) : fitting;
  return other ? undefined : only;
}

/** The live values for each account and region that the files' ARNs name. */
export async function readRecordings(
  files: readonly { file: string; json: string }[],
  readAt: Instant | null,
): Promise<Map<string, RecordingPlace>> {
  const byKind = await Promise.all(LIVE_KINDS.map((kind) => liveSpec(kind).listings()));
  const listings = Object.fromEntries(byKind.flatMap((own) => Object.entries(own)));
  const scopes = new Map<string, RecordingPlace>();
  const unplaced: [Recorded, Set<RecordingPlace>][] = [];
  for (const { file, json } of files) {
    const { recorded, isWhole } = parseRecording(file, json, listings);
    const ofFile = new Set<RecordingPlace>();
    for (const one of recorded) {
      const { arn, item } = one;
      if (arn === undefined) {
        unplaced.push([one, ofFile]);
        continue;
      }
      const [, partition = '', , region = '', account = ''] = arn.split(':');
      const scope = { partition, account, region };
      const place = cached(scopes, placeKey(scope), () => ({ scope, data: new LiveData(readAt) }));
      ofFile.add(place);
      place.data.add(item);
      // A recording may be filtered to one group or target, so it counts as complete only for
      // the groups and targets that it names.
      if (isWhole && !isParent(item)) place.data.family(item).isComplete = true;
    }
  }
  for (const [one, ofFile] of unplaced) placeOf(one, [...ofFile], [...scopes.values()])?.data.add(one.item);
  return scopes;
}
