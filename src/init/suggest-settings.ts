// From what a repository holds to the settings that scan all of it.
import { generateCommand } from '../hcl/terragrunt-stack.js';
import { unique } from '../model/collections.js';
import type { Target } from '../model/location.js';
import { count, shellCommand } from '../model/text.js';
import { textOf } from '../state/json/values.js';
import type { Suggestion, SuggestedTarget } from './format-settings.js';
import type { Arguments, RepositoryLayout, RepositoryRoot } from './repository.js';

/** Arguments of an S3 backend that only its own tool honours. */
const NEEDS_TOOL = [
  'endpoint',
  'endpoints',
  'sse_customer_key',
  'access_key',
  'assume_role_with_web_identity',
  'shared_credentials_file',
  'shared_credentials_files',
];

const WORD_BREAK = /([/._-])/;

/** The part in which paths differ, replaced: `envs/dev.tfvars` and `envs/prod.tfvars` give `envs/{workspace}.tfvars`. */
function patternOf(paths: readonly string[]): { pattern: string; names: string[] } {
  const words = paths.map((path) => path.split(WORD_BREAK));
  const [first = []] = words;
  const shortest = Math.min(...words.map(({ length }) => length));
  let [head, tail] = [0, 0];
  while (head < shortest - 1 && words.every((other) => other[head] === first[head])) head++;
  while (head + tail < shortest - 1 && words.every((other) => other.at(-1 - tail) === first.at(-1 - tail)))
    tail++;
  return {
    pattern: [...first.slice(0, head), '{workspace}', ...first.slice(first.length - tail)].join(''),
    names: words.map((all) => all.slice(head, all.length - tail).join('')),
  };
}

/** The var file of one environment, which a workspace or a backend file names. Without one, of each workspace. */
function varFilesOf(root: RepositoryRoot, environment?: string): Pick<Target, 'varFiles'> {
  const { varFiles } = root;
  if (varFiles.length <= 1) {
    const isMeant =
      environment === undefined
        ? !root.namesWorkspaces
        : varFiles[0]?.split(WORD_BREAK).includes(environment);
    return varFiles.length === 1 && isMeant ? { varFiles } : {};
  }
  const { pattern, names } = patternOf(varFiles);
  if (environment !== undefined)
    return names.includes(environment) ? { varFiles: [pattern.replace('{workspace}', environment)] } : {};
  return root.namesWorkspaces && !names.some((name) => /[/.]/.test(name)) ? { varFiles: [pattern] } : {};
}

function withVarFiles(
  root: RepositoryRoot,
  suggested: SuggestedTarget,
  environment?: string,
): SuggestedTarget {
  const { target, notes } = suggested;
  const chosen = varFilesOf(root, environment);
  const note = chosen.varFiles
    ? 'Check that it is applied with this var file.'
    : `Add varFiles if it is applied with any of: ${root.varFiles.join(', ')}`;
  return {
    ...suggested,
    target: { ...target, ...chosen },
    notes: root.varFiles.length > 0 ? [...notes, note] : notes,
  };
}

/** Several var files hint at workspaces too, and looking for them where there are none costs one request. */
function mayHaveWorkspaces({ namesWorkspaces, varFiles, backends }: RepositoryRoot): boolean {
  return namesWorkspaces || (varFiles.length > 1 && backends.length === 1);
}

function accessOf({ profile, role_arn, external_id }: Arguments): Suggestion['stateAccess'] {
  return { profile: textOf(profile), role: textOf(role_arn), externalId: textOf(external_id) };
}

/** Whether schedfix can read this backend's objects itself, which needs no `terraform init`. */
function isPlainS3(root: RepositoryRoot, given: Arguments): boolean {
  const isLiteral = (name: string): boolean => !(name in given) || textOf(given[name]) !== undefined;
  return (
    root.backend === 's3' &&
    !root.isEncrypted &&
    'bucket' in given &&
    'key' in given &&
    ['bucket', 'key', 'workspace_key_prefix', 'profile', 'role_arn'].every(isLiteral) &&
    !NEEDS_TOOL.some((name) => name in given)
  );
}

function inBucket(
  root: RepositoryRoot,
  { file, arguments: given }: RepositoryRoot['backends'][number],
): SuggestedTarget {
  const prefix =
    mayHaveWorkspaces(root) || 'workspace_key_prefix' in given
      ? `${textOf(given.workspace_key_prefix) ?? 'env:'}/{workspace}/`
      : '';
  const table = textOf(given.dynamodb_table) ?? textOf(given.lock_table);
  // A table can also be given on the command line of `terraform init`, and a write that ignores one breaks Terraform.
  const hasNone =
    !('dynamodb_table' in given) &&
    (given.use_lockfile === true || (root.isInitialised && file === undefined));
  const lockTable = table ?? (hasNone ? false : undefined);
  return {
    target: {
      target: `s3://${String(given.bucket)}/${prefix}${String(given.key)}`,
      configDir: root.dir,
      lockTable,
    },
    notes: [
      `${root.dir}, from ${file ?? 'its backend'}.`,
      ...(lockTable === undefined
        ? ['No lock table was seen. Before a repair, set lockTable to its name, or to false.']
        : []),
    ],
  };
}

function throughTool(root: RepositoryRoot): SuggestedTarget {
  const { tool, dir, backend, backends } = root;
  const needsInit = !root.isInitialised && backend !== 'local';
  const flags = backends.length > 1 || backends[0]?.file ? ['-backend-config=FILE'] : [];
  return {
    target: {
      target: `${tool}:${dir}`,
      ...((mayHaveWorkspaces(root) || root.states.length > 1) && { workspaces: 'all' }),
    },
    notes: [
      backend === null
        ? `${dir}: a file that may declare its backend could not be parsed. Check it with "${tool} validate".`
        : `${dir}: ${tool} reads its "${backend}" backend.`,
    ],
    ...(needsInit && { setUp: shellCommand([tool, `-chdir=${dir}`, 'init', ...flags]) }),
  };
}

export function suggestSettings({ roots, units, ungenerated, projects }: RepositoryLayout): Suggestion {
  // There is one `stateAccess`, so buckets that are reached in different ways are left to their tool.
  const buckets = roots.flatMap((root) =>
    root.backends.flatMap(({ arguments: given }) => (isPlainS3(root, given) ? [given] : [])),
  );
  const isOneWay = unique(buckets.map((given) => JSON.stringify(accessOf(given)))).length === 1;
  const isReadable = (root: RepositoryRoot, given: Arguments): boolean =>
    isPlainS3(root, given) && (isOneWay || !('profile' in given || 'role_arn' in given));
  const regions = unique(buckets.map(({ region }) => textOf(region)));

  const targetsOf = (root: RepositoryRoot): SuggestedTarget[] => {
    const { backends } = root;
    if (root.backend === 'local' && !root.isEncrypted) {
      // The search of `.` finds these states. They need a line to name a var file, or to tie a state elsewhere to its root.
      return root.states
        .map(({ workspace, path }) =>
          withVarFiles(
            root,
            { target: { target: path, configDir: root.dir }, notes: [] },
            workspace === 'default' && !root.namesWorkspaces ? undefined : workspace,
          ),
        )
        .filter(
          ({ target }) =>
            target.varFiles !== undefined || backends.some((backend) => 'path' in backend.arguments),
        );
    }
    if (!backends.every(({ arguments: given }) => isReadable(root, given)))
      return [withVarFiles(root, throughTool(root))];
    const environments = backends.length > 1 ? patternOf(backends.map(({ file = '' }) => file)).names : [];
    return backends.map((backend, index) => withVarFiles(root, inBucket(root, backend), environments[index]));
  };

  // One target takes in every unit below it, also those that are added later.
  const firsts = unique([...units, ...ungenerated].map((dir) => dir.replace(/\/.*/s, '')));
  const tops = firsts.includes('.') ? ['.'] : firsts;
  const ofTop = (top: string): SuggestedTarget => {
    const isBelow = (dir: string): boolean => top === '.' || `${dir}/`.startsWith(`${top}/`);
    const stacks = ungenerated.filter(isBelow);
    const more = stacks.length > 0 ? `, and ${count(stacks.length, 'stack')} to generate` : '';
    return {
      target: { target: `terragrunt:${top}` },
      notes: [`${count(units.filter(isBelow).length, 'Terragrunt unit')}${more}.`],
      ...(stacks.length > 0 && { setUp: stacks.map(generateCommand).join(' && ') }),
    };
  };
  return {
    targets: [
      {
        target: { target: '.' },
        notes: ['Local states and configuration. It also reports new roots, units and projects as unread.'],
      },
      ...roots.flatMap(targetsOf),
      ...tops.map(ofTop),
      ...projects.map((dir): SuggestedTarget => ({
        target: { target: `pulumi:${dir}`, stacks: 'all' },
        notes: ['A Pulumi project, on the backend that you are logged in to.'],
      })),
    ],
    stateAccess: {
      ...(isOneWay && accessOf(buckets[0] ?? {})),
      region: regions.length === 1 ? regions[0] : undefined,
    },
  };
}
