// Evaluates a root under what is known of its variables, and again under each guess at the rest.
import type { Configuration } from '../declared/configuration.js';
import { declare } from '../declared/declare.js';
import { isSensitive } from '../declared/evaluate/variable.js';
import { guessesFor, type Guess } from '../declared/guess.js';
import type { Assignment, RootValues } from '../declared/module.js';
import { groupBy, unique } from '../model/collections.js';
import type { BlindSpots } from '../model/coverage.js';
import type { Resource } from '../model/resource.js';
import type { Notice } from '../model/results.js';
import type { State } from '../model/state.js';
import { shellWord } from '../model/text.js';
import { varFromShell, type VarFlag } from '../model/variables.js';

export interface DeclaredRoot {
  readonly resources: readonly Resource[];
  readonly unknown: BlindSpots['unknown'];
  readonly notices: readonly Notice[];
  /** Shell words that give another command the variables that the user named. */
  readonly varFlags: readonly string[];
  /** Set where `resources` rest on a var file or a `TF_VAR_*` that nobody named. */
  readonly guess?: {
    readonly resourcesWithout: readonly Resource[];
    /** The variables that the environment gave. */
    readonly fromEnvironment: readonly string[];
  };
}

/** Evaluation is lazy, so the assignments that it asks for are those that a judged resource rests on. */
class WatchedAssignments extends Map<string, Assignment> {
  readonly used = new Set<string>();

  override get(variable: string): Assignment | undefined {
    this.used.add(variable);
    return super.get(variable);
  }

  usedBy(source: Assignment['by']): string[] {
    return [...this.used].filter((variable) => super.get(variable)?.by === source);
  }
}

/** A value is spelled out only where the report shows it anyway. */
function flagWords(
  flags: readonly VarFlag[],
  needed: readonly string[],
  shown: readonly Resource[],
): string[] {
  const isShown = (value: string): boolean =>
    /^(true|false|null|-?\d{1,3})$/.test(value) ||
    shown.some(({ address, identity, declared }) =>
      JSON.stringify([address, identity, declared]).includes(JSON.stringify(value).slice(1, -1)),
    );
  const winners = new Map(flags.flatMap((flag) => ('name' in flag ? [[flag.name, flag] as const] : [])));
  return flags.flatMap((flag) => {
    if ('file' in flag) return `--var-file ${shellWord(flag.file)}`;
    const { name, value } = flag;
    if (!needed.includes(name) || winners.get(name) !== flag) return [];
    return isShown(value) ? `--var ${shellWord(`${name}=${value}`)}` : varFromShell(name, name);
  });
}

function guessNotices(
  guesses: readonly Guess[],
  fromEnvironment: readonly string[],
  hasState: boolean,
): Notice[] {
  const files = guesses.flatMap(({ varFile }) => varFile ?? []).join(', ');
  const names = fromEnvironment.map((name) => `TF_VAR_${name}`).join(', ');
  const fileNotice = hasState
    ? `Used ${files}, the only var file that fits the names in state.`
    : `With no state to say which var file is in use, checked it with each of: ${files}.`;
  return [
    files && `${fileNotice} A repair that rests on one needs --var-file, or varFiles in schedfix.yaml.`,
    names && `Used ${names} from the environment. A repair that rests on that needs --var.`,
  ].flatMap((message) => (message ? { message } : []));
}

/** Each entry once. Where only some var files leave a value open, it says which. */
function unknownUnderAny(
  tries: readonly (Pick<DeclaredRoot, 'unknown'> & Pick<Guess, 'varFile'>)[],
): DeclaredRoot['unknown'] {
  const all = tries.flatMap(({ varFile, unknown }) => unknown.map((entry) => ({ varFile, entry })));
  return Array.from(groupBy(all, ({ entry }) => JSON.stringify(entry)).values(), (hits) => {
    const [{ entry }] = hits;
    if (hits.length === tries.length) return entry;
    const files = hits.map(({ varFile }) => varFile).join(', ');
    return {
      ...entry,
      remedy: `That is so only with ${files}. Name the file that is in use with --var-file.`,
    };
  });
}

export function declareRoot(state: State, configuration: Configuration | null, plan?: State): DeclaredRoot {
  if (!configuration) return { ...declare(state, null, plan), varFlags: [] };
  const under = (values: RootValues): ReturnType<typeof declare> & { assigned: WatchedAssignments } => {
    const assigned = new WatchedAssignments(values.assigned);
    return { ...declare(state, { ...configuration, values: { ...values, assigned } }, plan), assigned };
  };
  const isPlain = (name: string): boolean => {
    const variable = configuration.root?.variables.get(name);
    return variable !== undefined && !isSensitive(variable);
  };

  const sure = under(configuration.values);
  const hasState = state.format !== 'empty';
  const guesses = guessesFor(configuration, hasState ? state.resources : null);
  const tries = guesses.map(({ varFile, values }) => ({ varFile, ...under(values) }));
  const usedBy = (source: Assignment['by']): string[] =>
    unique([sure, ...tries].flatMap(({ assigned }) => assigned.usedBy(source))).filter(isPlain);
  const varFlags = flagWords(
    configuration.loading.options.given?.flags ?? [],
    usedBy('flag'),
    sure.resources,
  );
  const [fromFiles, fromEnvironment] = [usedBy('guessed'), usedBy('environment')];
  if (fromFiles.length + fromEnvironment.length === 0)
    return { resources: sure.resources, unknown: sure.unknown, notices: sure.notices, varFlags };

  return {
    resources: tries.flatMap(({ varFile, resources }) =>
      varFile === undefined ? resources : resources.map((resource) => ({ ...resource, varFile })),
    ),
    unknown: unknownUnderAny(tries),
    notices: [
      ...tries.flatMap(({ notices }) => notices),
      ...guessNotices(guesses, fromEnvironment, hasState),
    ],
    varFlags,
    guess: { resourcesWithout: sure.resources, fromEnvironment },
  };
}
