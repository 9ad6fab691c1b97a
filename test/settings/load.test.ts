import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadSettings } from '../../src/settings/load.js';
import { scratch } from '../support/files.js';

function load(content) {
  const dir = scratch();
  writeFileSync(join(dir, 'schedfix.yaml'), content);
  return loadSettings(undefined, dir);
}

const refusal = (message) => ({ code: 'invalid-settings', message: expect.stringContaining(message) });

describe('finding the file', () => {
  test('none is needed, unless one is named', async () => {
    expect(await loadSettings(undefined, scratch())).toEqual({});
    await expect(loadSettings('ops.yaml', scratch())).rejects.toMatchObject(
      refusal('no settings file at ops.yaml'),
    );
    await expect(loadSettings('.', scratch())).rejects.toMatchObject(refusal('it is a folder'));
  });

  test('either extension will do, but not both', async () => {
    const dir = scratch();
    writeFileSync(join(dir, 'schedfix.yml'), 'roleName: read');
    expect(await loadSettings(undefined, dir)).toEqual({ roleName: 'read' });
    writeFileSync(join(dir, 'schedfix.yaml'), '');
    await expect(loadSettings(undefined, dir)).rejects.toMatchObject(
      refusal('Both schedfix.yaml and schedfix.yml'),
    );
  });
});

describe('values', () => {
  test.each(['', '# nothing yet\n', '---\n', 'version: 1', 'ignore:\n#  - rule: x\nrules:\n'])(
    '%j sets nothing',
    async (text) => {
      expect(await load(text)).toStrictEqual({});
    },
  );

  const TEXT = `# Nightly
accounts:
  012345678901: &shared { role: read, externalId: 007 }
  000000000017: { <<: *shared, profile: 1e3 }
  123456789012: *shared
targets:
  - target: tofu:.
    workspaces: [2024, 1.10, no]
    lockTable: false
rules:
  drifted-action: off
ignore:
  - rule: lost-end-time
    address: module.a["x"].*
    reason: >
      Café closes
      in March.
    expires: 2027-03-01
`;
  const shared = { role: 'read', externalId: '007' };

  test.each([
    ['a plain file', TEXT],
    ['YAML 1.1', `%YAML 1.1\n---\n${TEXT}`],
    ['a BOM and CRLF', `\ufeff${TEXT.replaceAll('\n', '\r\n')}`],
    ['CR line ends', TEXT.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ])('numbers, off and dates stay as typed in %s', async (_name, content) => {
    expect(await load(content)).toEqual({
      accounts: {
        '012345678901': shared,
        '000000000017': { ...shared, profile: '1e3' },
        '123456789012': shared,
      },
      targets: [{ target: 'tofu:.', workspaces: ['2024', '1.10', 'no'], lockTable: false }],
      rules: { 'drifted-action': 'off' },
      ignore: [
        {
          rule: 'lost-end-time',
          address: 'module.a["x"].*',
          reason: 'Café closes in March.',
          expires: '2027-03-01',
        },
      ],
    });
  });

  test('~/ is the home folder, as no shell expands it here', async () => {
    expect((await load('targets: [~/.pulumi/stacks, "pulumi:~/shop#prod"]')).targets).toEqual([
      { target: join(homedir(), '.pulumi/stacks') },
      { target: `pulumi:${join(homedir(), 'shop')}#prod` },
    ]);
  });

  test('paths are relative to the settings file', async () => {
    const dir = scratch();
    mkdirSync(join(dir, 'ops'));
    const ignore = (source) => ({ rule: 'lost-end-time', address: '*', reason: 'r', source });
    const targets = [
      '.',
      '../envs/**/*.tfstate',
      '/srv/a.tfstate',
      '-',
      's3://b/a//../',
      'terragrunt:live',
      'pulumi:..',
    ];
    writeFileSync(
      join(dir, 'ops/fleet.yaml'),
      JSON.stringify({
        targets: [...targets, { target: 's3://b/k', configDir: 'shop', lockTable: false }],
        ignore: ['prod/*', 'pulumi:.#dev', '*/prod/*', 's3://b/*', 'terraform:*'].map(ignore),
      }),
    );

    expect(await loadSettings('ops/fleet.yaml', dir)).toEqual({
      targets: [
        ...[
          'ops',
          'envs/**/*.tfstate',
          '/srv/a.tfstate',
          '-',
          's3://b/a//../',
          'terragrunt:ops/live',
          'pulumi:.',
        ].map((target) => ({ target })),
        { target: 's3://b/k', configDir: 'ops/shop', lockTable: false },
      ],
      ignore: ['ops/prod/*', 'pulumi:ops#dev', '*/prod/*', 's3://b/*', 'terraform:*'].map(ignore),
    });
  });
});

describe('mistakes', () => {
  const IGNORE = 'ignore:\n  - rule: lost-end-time\n';

  test.each([
    ['version: 1\ntarget: [a]', '2: the file has an unknown key, "target". Did you mean targets?'],
    ['colour: red', '1: the file has an unknown key, "colour". Use one of: version, targets,'],
    [
      'targets:\n  - a\n  - target: b\n    lock_table: locks',
      '4: targets[1] has an unknown key, "lock_table". Did you mean lockTable?',
    ],
    ['targets:\n  - traget: b', '2: targets[0] has an unknown key, "traget". Did you mean target?'],
    ['targets:\n  - configDir: b', '2: targets[0].target is missing.'],
    [
      'targets:\n  - target: b\n    lockTable: true',
      "3: targets[0].lockTable must be a DynamoDB table's name or ARN, or false.",
    ],
    [
      'targets:\n  - target: b\n    lockTable: no',
      "3: targets[0].lockTable must be a DynamoDB table's name or ARN, or false.",
    ],
    ['targets:\n  - target: b\n    stacks: dev', '3: targets[0].stacks must be a list of stacks, or "all".'],
    ['targets: []', '1: targets must not be an empty list. Leave it out to search the working folder.'],
    [
      'targets:\n  - target: b\n    workspaces: [dev]',
      "3: targets[0].workspaces needs a terraform:, tofu: or terragrunt: target. Or name the workspace's state file.",
    ],
    [
      'targets:\n  - target: s3://b/\n    stacks: [dev]',
      "3: targets[0].stacks needs a pulumi: target. Or name the stack's file.",
    ],
    [
      'targets:\n  - target: tofu:b\n    workspaces: []',
      '3: targets[0].workspaces must not be an empty list.',
    ],
    ['targets:\n  - a\n  -', '3: targets[1] must be a target'],
    ['targets: envs', '1: targets must be a list'],
    [
      'rules:\n  drifted-action: off\n  lost-endtime: off',
      '3: rules has an unknown rule, "lost-endtime". Did you mean lost-end-time?',
    ],
    [
      'rules:\n  lost-end-time: warn',
      '2: rules.lost-end-time has an unknown level, "warn". Did you mean warning?',
    ],
    ['rules:\n  lost-end-time: false', '2: rules.lost-end-time must be one of: off, info, warning, error.'],
    ['accounts:\n  12345678901:\n    role: a', '2: accounts.12345678901 is not an account id'],
    [
      'accounts:\n  012345678901:\n    rol: a',
      '3: accounts.012345678901 has an unknown key, "rol". Did you mean role?',
    ],
    ['accounts:\n  012345678901: {role: a}\n  "012345678901": {role: b}', '3: this key appears twice.'],
    ['stateAccess:\n  role: read', "2: stateAccess.role must be a role's ARN"],
    ['stateAccess:\n  region: example.com/', '2: stateAccess.region must be a region'],
    [
      'roleName: arn:aws:iam::123456789012:role/a',
      "1: roleName must be a role's name (ASCII letters, digits and +=,.@_-), not an ARN.",
    ],
    [`${IGNORE}    address: a`, '2: ignore[0].reason is missing.'],
    [
      `${IGNORE}    address: a\n    reason: r\n    expires: 01/02/2027`,
      '5: ignore[0].expires must be a date, written YYYY-MM-DD.',
    ],
    [
      `${IGNORE}    address: a\n    reason: r\n    expires: 2027-02-30`,
      '5: ignore[0].expires must be a date',
    ],
    [
      `${IGNORE}    address: *.night`,
      '3: this alias has no anchor. Put a value that starts with * in quotes.',
    ],
    [
      `${IGNORE}    address: *\n    reason: r`,
      '3: this alias has no name. Put a value that starts with * in quotes.',
    ],
    [
      'ignore:\n  - {rule: lost-end, address: a, reason: r}',
      '2: ignore[0].rule has an unknown rule, "lost-end". Did you mean lost-end-time?',
    ],
    ['rules:\n\tlost-end-time: off', '2: YAML does not allow tabs'],
    ['```yaml\nversion: 1\n```', '1: this line has a Markdown fence. Remove'],
    ['# Ours\nversion:\u00a01\nroleName: a', '2: this line has a no-break space. Type a plain space'],
    ['rules:\n\u00a0\u00a0lost-end-time: off', '2: this line has a no-break space.'],
    ['rules:\n  lost-end-time:\u00a0off', '2: this line has a no-break space.'],
    ['rules:\n  lost-end-time: “off”', '2: this line has curly quotes.'],
    [
      '<<<<<<< HEAD\nroleName: a\n=======\nroleName: b\n>>>>>>> main',
      '1: this line has an unresolved merge conflict.',
    ],
    ['version: "one\u00a0" # “1”', '1: version must be 1.'],
    ['roleName: a\n---\nroleName: b', '2: a second YAML document'],
    ['- a', '1: the file must be a mapping'],
    [
      'future: true\nversion: 2',
      '2: this file is version 2, and this release reads version 1. To use it, upgrade schedfix.',
    ],
    ['version: one', '1: version must be 1.'],
    ['"\\e[31m": 1', '1: the file has an unknown key, "\\u001b[31m".'],
  ])('%j', async (text, message) => {
    await expect(load(text)).rejects.toMatchObject(refusal(`schedfix.yaml:${message}`));
  });
});
