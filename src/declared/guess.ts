// Which of a root's var files belongs to a state, where the user has named none.
import type { Resource } from '../model/resource.js';
import { identityAttributes } from '../state/attributes.js';
import { nameOf } from './arguments.js';
import type { Configuration } from './configuration.js';
import { Evaluation } from './evaluation.js';
import type { Module, RootValues } from './module.js';

export interface Guess {
  /** Absent where `TF_VAR_*` is all that is guessed. */
  readonly varFile?: string;
  readonly values: RootValues;
}

/** For each stored address and name: whether the variable values produce it, or `undefined` if they leave it unknown. */
type Agreement = (boolean | undefined)[];

function agreement(root: Module, configuration: Configuration, stored: readonly Resource[]): Agreement {
  const evaluation = new Evaluation(root, configuration, []);
  const sure = evaluation.instances();
  return stored.flatMap((resource) => {
    const instance = evaluation.find(resource.address);
    const exists = instance ? sure.has(evaluation.currentAddress(resource.address)) || undefined : false;
    const identity: Readonly<Record<string, string>> = resource.identity ?? {};
    const names = identityAttributes(resource).map(([part, attribute]) => {
      const name = instance && nameOf(instance, attribute);
      return name === undefined || !(part in identity) ? undefined : name === identity[part];
    });
    return [exists, ...names];
  });
}

function fileOfState(
  root: Module,
  configuration: Configuration,
  stored: readonly Resource[],
): Guess | undefined {
  const under = (values: RootValues): Agreement => agreement(root, { ...configuration, values }, stored);
  const isAddress = stored.flatMap((resource) => [true, ...identityAttributes(resource).map(() => false)]);
  const candidates = [...configuration.guesses.byVarFile].map(([varFile, values]) => ({
    varFile,
    values,
    agrees: under(values),
  }));
  // A name that depends on no variable says nothing about the var files, even if it differs from the state.
  const open = under({
    assigned: new Map(),
    doubtful: new Set(root.variables.keys()),
    settled: new Set(),
  }).flatMap((fixed, index) =>
    fixed === undefined && candidates.some(({ agrees }) => agrees[index] !== undefined) ? index : [],
  );
  // A stored instance that no var file produces was probably removed, so it counts against no file.
  const given = open.filter((index) => candidates.some(({ agrees }) => agrees[index]));
  const telling =
    given.length > 0 ? open.filter((index) => given.includes(index) || !isAddress[index]) : open;
  const givesNames = (agrees: Agreement): boolean => telling.every((index) => agrees[index]);
  const [only, second] = candidates.filter(({ agrees }) => givesNames(agrees));
  if (!only || second) return undefined;

  // If the names match without the file too, the file is not settled: a stored value that differs casts doubt on it.
  const { varFile, values } = only;
  if (givesNames(under({ ...configuration.values, doubtful: new Set() }))) return { varFile, values };
  const own = [...values.assigned].flatMap(([name, { by }]) => (by === 'guessed' ? name : []));
  return { varFile, values: { ...values, settled: new Set([...values.settled, ...own]) } };
}

/** With no state, a guess for each var file. With a state, the only file that produces the state's names. */
export function guessesFor(configuration: Configuration, stored: readonly Resource[] | null): Guess[] {
  const { root, guesses } = configuration;
  const { byVarFile, withEnvironment } = guesses;
  if (root && byVarFile.size > 0) {
    if (!stored) return [...byVarFile].map(([varFile, values]) => ({ varFile, values }));
    const chosen = fileOfState(root, configuration, stored);
    if (chosen) return [chosen];
  }
  return withEnvironment ? [{ values: withEnvironment }] : [];
}
