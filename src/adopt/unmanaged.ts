// Code that takes over the actions which only AWS has, and changes none of their runs.
import type { Forecast } from '../forecast/forecast.js';
import { actionSpec, standsAlone } from '../kinds/index.js';
import type { Adoptee, AdoptionFile } from '../model/adoption.js';
import { groupBy } from '../model/collections.js';
import type { ActionKind, Place, Tool } from '../model/resource.js';
import { liveValues, type Subject } from '../model/subject.js';
import type { ActionValues, Instant } from '../model/values.js';
import { parentWord } from '../rules/shared/words.js';
import { parseExpression } from '../schedule/expression.js';
import {
  labeller,
  namesOf,
  placeWords,
  toHcl,
  toImportFile,
  toTypeScript,
  whyNoCode,
  type AdoptedResource,
} from './code.js';

interface AdoptRequest {
  /** The scanned resources. */
  readonly subjects: readonly Subject[];
  readonly isWanted: (name: string) => boolean;
  /** By default, the tool of the state that each action's `source` names. */
  readonly tool: Tool | undefined;
}

interface UnmanagedAction extends Pick<AdoptedResource, 'names' | 'values' | 'remark'> {
  readonly adoptee: Adoptee;
}

function whySkipped(
  kind: ActionKind,
  names: readonly string[],
  values: ActionValues,
  now: Instant,
): string | null {
  const { schedule, endTime } = values;
  if (schedule === null || parseExpression(kind, schedule).type === 'at') return 'It runs only once.';
  return endTime !== null && endTime <= now ? 'It has ended.' : whyNoCode(kind, names, values);
}

/** A resource with no ARN may not know its account or its region. */
function nearest(subjects: readonly Subject[], { account, region }: Place): Subject | undefined {
  return (
    subjects.find(({ place }) => place.account === account && place.region === region) ??
    subjects.find(
      ({ place }) => (place.account ?? account) === account && (place.region ?? region) === region,
    )
  );
}

function candidatesOn(forecast: Forecast, { subjects, tool }: AdoptRequest): UnmanagedAction[] {
  const { family, members, parent, now } = forecast;
  const { named, place, resource, actions, prior } = family;
  const holder = resource ?? actions[0];
  // A group or target that a plan destroys still belongs to a state, so no other state is picked for it.
  const home = holder ?? (prior.length === 0 && nearest(subjects, place));
  if (!named || !home) return [];
  return members.flatMap(({ kind, name, subjects: managers, live }) => {
    const values = managers.length === 0 && liveValues(live);
    if (!values || standsAlone(kind)) return [];
    const names = namesOf(named, name);
    const adoptee = {
      source: home.source,
      tool: tool ?? home.tool,
      kind,
      name,
      target: parent.name ?? '',
      account: parent.account,
      region: parent.region,
      skipped: whySkipped(kind, names, values, now),
    };
    const where = placeWords(adoptee);
    const remark = !holder
      ? `In ${where}. No scanned state holds its ${parentWord(forecast)}.`
      : adoptee.tool === holder.tool
        ? `For ${holder.source}, in ${where}.`
        : `In ${where}, on a ${parentWord(forecast)} that ${holder.source} uses.`;
    return { adoptee, names, values, remark };
  });
}

function languageOf({ tool, kind }: AdoptedResource): AdoptionFile['language'] {
  if (tool === 'terraform') return 'hcl';
  return actionSpec(kind).hasImport ? 'pulumi-import' : 'typescript';
}

export function adoption(
  forecasts: readonly Forecast[],
  request: AdoptRequest,
): { actions: Adoptee[]; files: AdoptionFile[] } {
  const candidates = forecasts
    .flatMap((forecast) => candidatesOn(forecast, request))
    .filter(({ adoptee }) => request.isWanted(adoptee.name));
  const labelFor = labeller(request.subjects.map(({ address }) => address));
  const declarations = candidates
    .filter(({ adoptee }) => adoptee.skipped === null)
    .map(({ adoptee: { kind, tool, name }, ...rest }) => ({ ...rest, kind, tool, label: labelFor(name) }));
  const files = Array.from(groupBy(declarations, languageOf), ([language, own]) => {
    const parts =
      language === 'pulumi-import' ? [toImportFile(own)] : own.map(language === 'hcl' ? toHcl : toTypeScript);
    return { language, text: `${parts.join('\n\n')}\n` };
  });
  return { actions: candidates.map(({ adoptee }) => adoptee), files };
}
