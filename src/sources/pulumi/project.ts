// A Pulumi project as a scan covered it: its stacks, and where each resource's values are written.
import { readdir, realpath } from 'node:fs/promises';
import { posix, relative, resolve, sep } from 'node:path';
import { unique } from '../../model/collections.js';
import { OTHER_STACK } from '../../model/coverage.js';
import { isWithin } from '../../model/paths.js';
import type { PreviewProof } from '../../model/proof.js';
import { listOf, shellWord } from '../../model/text.js';
import { stackFileStem } from '../../stores/pulumi/settings-files.js';
import type { ScanForEdits } from '../request.js';
import { StackConfig } from './config.js';
import { locator, type Locator } from './locate.js';
import { openProgram } from './program.js';
import { literal, memberAt, stringIn, untraced, type ProgramFile, type Traced } from './traced.js';
import { parseUrn } from '../../model/urn.js';
import { readYaml, yamlNames } from './yaml-values.js';

type ScannedStack = ScanForEdits['states'][number];

export interface Project extends Locator {
  readonly file: string;
  /** The scanned states that hold the project's resources. */
  readonly states: readonly ScannedStack[];
  /** The stacks whose previews prove an edit of a file, or why there can be no proof. */
  previewsOf(file: ProgramFile, source: string): PreviewProof['stacks'] | string;
}

function stackOf({ location, subjects }: ScannedStack): string {
  const name = location.type === 'pulumi-cli' ? location.stack : parseUrn(subjects[0]?.address ?? '').stack;
  return name.slice(name.lastIndexOf('/') + 1);
}

async function stacksWithFiles(dir: string): Promise<string[]> {
  const names = await readdir(dir).catch(() => []);
  // Pulumi.STACK.deploy.yaml holds a stack's deployment settings.
  return names.flatMap((name) => /^Pulumi\.(.+)(?<!\.deploy)\.(?:ya?ml|json)$/.exec(name)?.[1] ?? []);
}

export async function openProject(
  projectFile: string,
  scanFleet: ScanForEdits,
  cwd: string,
): Promise<Project> {
  const dir = posix.dirname(projectFile);
  const top = { file: projectFile, line: 1 };
  const settings =
    (await readYaml([projectFile], cwd)) ??
    untraced(top, `is not traced, since ${projectFile} cannot be read.`);
  const configDir = posix.join(dir, stringIn(memberAt(settings, 'stackConfigDir')));
  const isHere = (path: string): boolean => resolve(cwd, path) === resolve(cwd, dir);
  const isLive = ({ location }: ScannedStack): boolean =>
    location.type === 'pulumi-cli' && location.inlineProject === undefined && isHere(location.dir);
  const states = scanFleet.states.filter(
    (state) => isLive(state) || state.subjects[0]?.project?.file === projectFile,
  );
  const live = states.filter(isLive);
  const listed = [
    ...scanFleet.result.coverage.unread.flatMap(({ reason, path, name }) =>
      reason === OTHER_STACK && isHere(path) ? (name ?? []) : [],
    ),
    // These include the stacks that could not be read.
    ...scanFleet.result.states.flatMap(({ source }) => {
      const [, path, name] = /^pulumi:(.+)#(.+)$/.exec(source) ?? [];
      return path !== undefined && isHere(path) ? (name ?? []) : [];
    }),
  ].map((name) => name.slice(name.lastIndexOf('/') + 1));

  const stacks = new Map<string, Traced | undefined>();
  for (const name of unique([
    ...states.map(stackOf),
    ...listed,
    ...(await stacksWithFiles(resolve(cwd, configDir))),
  ]))
    stacks.set(name, await readYaml(yamlNames(posix.join(configDir, stackFileStem(name))), cwd));

  const program = await openProgram(
    settings,
    dir,
    states.flatMap(({ subjects }) => subjects),
    cwd,
  );
  const locators = new Map(
    states.map((state) => {
      const name = stackOf(state);
      const config = new StackConfig(name, settings, stacks.get(name) ?? literal(top, undefined));
      return [state.source, locator(program, config, state.subjects, top)];
    }),
  );
  const realDir = await realpath(resolve(cwd, dir));

  return {
    file: projectFile,
    states,
    declarationOf: (subject) => locators.get(subject.source)?.declarationOf(subject),
    locate: (subject, field) =>
      locators.get(subject.source)?.locate(subject, field) ?? untraced(top, 'is in no scanned stack.'),
    previewsOf({ name: file, realPath, refusal }, source) {
      const owners = [...stacks].flatMap(([name, values]) =>
        values?.type === 'collection' && values.home?.file.realPath === realPath ? name : [],
      );
      if (refusal !== undefined) return refusal;
      if (
        owners.length === 0 &&
        (!isWithin(realDir, realPath) || relative(realDir, realPath).split(sep).includes('node_modules'))
      )
        return `${file} is not one of the project's own files, so other projects may read it. Make the change by hand.`;
      const target = shellWord(`pulumi:${dir}`);
      if (!live.some((state) => state.source === source))
        return `Only a preview can prove an edit of ${file}, and a preview needs the project as the target: ${target}`;
      const readers = owners.length > 0 ? owners : [...stacks.keys()];
      const unscanned = readers.filter((name) => !live.some((state) => stackOf(state) === name));
      if (unscanned.length > 0)
        return `${file} is also read by ${listOf(unscanned.map((name) => `the stack ${name}`))}, which the scan did not read. Scan ${target} with --all-stacks, and remove the file of any stack that no longer exists.`;
      return live
        .filter((state) => readers.includes(stackOf(state)))
        .map((state) => ({ source: state.source, location: state.location }));
    },
  };
}
