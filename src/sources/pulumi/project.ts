// A Pulumi project as a scan covered it: its stacks, and where each resource's values are written.
import { readdir } from 'node:fs/promises';
import { posix, resolve } from 'node:path';
import { formatPosition } from '../../model/block.js';
import { unique } from '../../model/collections.js';
import { OTHER_STACK } from '../../model/coverage.js';
import type { PreviewProof } from '../../model/proof.js';
import type { Subject } from '../../model/subject.js';
import { listOf, shellWord } from '../../model/text.js';
import type { Field } from '../../model/values.js';
import { stackFileStem } from '../../stores/pulumi/settings-files.js';
import type { Surveyed } from '../request.js';
import { StackConfig } from './config.js';
import { matcher } from './match.js';
import { memberOf, untraced, type OpenFile, type Traced } from './traced.js';
import { partsOfUrn } from './urn.js';
import { readYaml } from './yaml-values.js';

type State = Surveyed['states'][number];

export interface Located {
  readonly value: Traced;
  /** Found by its value and its key alone. */
  readonly isMatched?: boolean;
}

interface Stack {
  readonly name: string;
  /** The real path of its Pulumi.STACK.yaml. */
  readonly file: string | undefined;
  readonly values: Traced;
}

export interface Project {
  /** The scanned states that hold its resources. */
  readonly states: readonly State[];
  locate(subject: Subject, field: Field): Located;
  /** The stacks whose previews prove an edit of a file, or why there can be no proof. */
  previewsOf(file: OpenFile, sources: readonly string[]): PreviewProof['stacks'] | string;
}

function textOf(value: Traced): string {
  return value.type === 'literal' && typeof value.value === 'string' ? value.value : '';
}

function stackOf({ location, subjects }: State): string {
  const name = location.type === 'pulumi-cli' ? location.stack : partsOfUrn(subjects[0]?.address ?? '').stack;
  return name.slice(name.lastIndexOf('/') + 1);
}

async function stacksWithFiles(dir: string): Promise<string[]> {
  const names = await readdir(dir).catch(() => []);
  // Pulumi.STACK.deploy.yaml holds a stack's deployment settings.
  return names.flatMap((name) => /^Pulumi\.(.+)(?<!\.deploy)\.(?:ya?ml|json)$/.exec(name)?.[1] ?? []);
}

export async function openProject(projectFile: string, survey: Surveyed, cwd: string): Promise<Project> {
  const dir = posix.dirname(projectFile);
  const top = { file: projectFile, line: 1 };
  const settings =
    (await readYaml(posix.join(dir, 'Pulumi'), cwd)) ??
    untraced(top, `is not traced, since ${projectFile} cannot be read.`);
  const configDir = posix.join(dir, textOf(memberOf(settings, 'stackConfigDir')));
  const isHere = (path: string): boolean => resolve(cwd, path) === resolve(cwd, dir);
  const isLive = ({ location }: State): boolean =>
    location.type === 'pulumi-cli' && location.inlineProject === undefined && isHere(location.dir);
  const states = survey.states.filter(
    (state) => isLive(state) || state.subjects[0]?.project?.file === projectFile,
  );
  const live = states.filter(isLive);
  const listed = [
    ...survey.result.coverage.unread.flatMap(({ reason, path, name }) =>
      reason === OTHER_STACK && isHere(path) ? (name ?? []) : [],
    ),
    // These include the stacks that could not be read.
    ...survey.result.states.flatMap(({ source }) => {
      const [, path, name] = /^pulumi:(.+)#(.+)$/.exec(source) ?? [];
      return path !== undefined && isHere(path) ? (name ?? []) : [];
    }),
  ].map((name) => name.slice(name.lastIndexOf('/') + 1));

  const stacks: Stack[] = [];
  for (const name of unique([
    ...states.map(stackOf),
    ...listed,
    ...(await stacksWithFiles(resolve(cwd, configDir))),
  ])) {
    const values = await readYaml(posix.join(configDir, stackFileStem(name)), cwd);
    const file = values?.type === 'collection' ? values.home?.file.realPath : undefined;
    stacks.push({ name, file, values: values ?? { type: 'literal', value: undefined, at: top } });
  }

  const locators = new Map<string, Project['locate']>();
  for (const state of states) {
    const stack = stacks.find(({ name }) => name === stackOf(state));
    const config = new StackConfig(textOf(memberOf(settings, 'name')), settings, stack?.values ?? settings);
    const match = matcher(config, state.subjects);
    locators.set(state.source, (subject, field) => {
      const matched = match(subject, field);
      if (matched) return { value: matched, isMatched: true };
      const at = subject.programPosition ?? top;
      const reason = `is not in the stack's configuration. Change it in the program, at ${formatPosition(at)}.`;
      return { value: config.rest ?? untraced(at, reason) };
    });
  }

  return {
    states,
    locate: (subject, field) =>
      locators.get(subject.source)?.(subject, field) ?? { value: untraced(top, 'is in no scanned stack.') },
    previewsOf({ name: file, realPath }, sources) {
      const target = shellWord(`pulumi:${dir}`);
      if (!sources.every((source) => live.some((state) => state.source === source)))
        return `Only a preview can prove an edit of ${file}, and a preview needs the project as the target: ${target}.`;
      const owners = stacks.filter((stack) => stack.file === realPath);
      const readers = (owners.length > 0 ? owners : stacks).map(({ name }) => name);
      const unscanned = readers.filter((name) => !live.some((state) => stackOf(state) === name));
      if (unscanned.length > 0)
        return `${file} is also read by ${listOf(unscanned.map((name) => `the stack ${name}`))}, which the scan did not read. Scan ${target} with --all-stacks, and remove the file of any stack that no longer exists.`;
      return live
        .filter((state) => readers.includes(stackOf(state)))
        .map((state) => ({ source: state.source, location: state.location }));
    },
  };
}
