import { z } from 'zod';
import { RULE_IDS, SEVERITIES } from '../model/finding.js';
import type { Ignore, Settings } from '../model/settings.js';
import { parseDuring } from '../schedule/during.js';
import { claimOf } from '../stores/registry.js';
import { list, mapping, oneOf, selector, text, unknown, zoneName } from './shapes.js';
import { parseYaml } from './yaml.js';

const SETTINGS_VERSION = 1;

const names = list(text('a name')).min(1, 'must not be an empty list.');
const lockTable = "a DynamoDB table's name or ARN, or false";

const VARIABLE = /^[A-Za-z_]\w*$/;

const targetText = text('a file, folder, glob or remote target').describe(
  'A file, folder or glob, s3://BUCKET/KEY-or-PREFIX/, terraform:DIR, tofu:DIR, terragrunt:DIR or pulumi:DIR. ' +
    'Paths are relative to this file.',
);

const targetWithOptions = mapping({
  target: targetText,
  configDir: text('a folder')
    .optional()
    .describe("The folder that holds this target's Terraform configuration, relative to this file."),
  lockTable: z
    .union([text(lockTable, /^(arn:\S+|[\w.-]{3,255})$/), z.literal(false)], `must be ${lockTable}.`)
    .optional()
    .describe('The DynamoDB lock table of a state in S3, or false when its backend has none.'),
  workspaces: z
    .union([names, z.literal('all')], 'must be a list of workspaces, or "all".')
    .optional()
    .describe('The Terraform workspaces to read, or "all".'),
  varFiles: list(text('the path of a var file'))
    .optional()
    .describe(
      "Terraform's var files, relative to this file. A later one wins. {workspace} stands for the workspace's name.",
    ),
  stacks: z
    .union([names, z.literal('all')], 'must be a list of stacks, or "all".')
    .optional()
    .describe('The Pulumi stacks to read, or "all".'),
  env: z
    .record(z.string().regex(VARIABLE), z.string('must be text: put it in quotes.').optional(), {
      error: ({ code }) =>
        code === 'invalid_key' ? "is not a variable's name." : 'must be a mapping from names to values.',
    })
    .optional()
    .describe(
      "Environment variables for this target's tool and AWS credentials, such as AWS_PROFILE or PULUMI_BACKEND_URL.",
    ),
  passphraseEnv: z
    .string("must be a variable's name.")
    .regex(VARIABLE, "must be a variable's name, without a $, and never the passphrase itself.")
    .optional()
    .describe(
      "The name of the environment variable that holds the passphrase of this target's Pulumi stacks.",
    ),
  passphraseFile: text('the path of a file')
    .optional()
    .describe("The file that holds the passphrase of this target's Pulumi stacks, relative to this file."),
})
  .refine((entry) => !entry.passphraseEnv || !entry.passphraseFile, {
    path: ['passphraseFile'],
    error: 'cannot go with passphraseEnv. Keep one of the two.',
  })
  // If `workspaces` or `stacks` were silently ignored, a repair could reach every workspace or stack of a folder.
  .refine((entry) => !entry.workspaces || claimOf(entry.target)?.names === 'workspaces', {
    path: ['workspaces'],
    error: "needs a terraform:, tofu: or terragrunt: target. Or name the workspace's state file.",
  })
  .refine((entry) => !entry.stacks || claimOf(entry.target)?.names === 'stacks', {
    path: ['stacks'],
    error: "needs a pulumi: target. Or name the stack's file.",
  });

export const targetSchema = z.union(
  [targetText, targetWithOptions],
  'must be a target, or a mapping with a "target" key.',
);

const ROLE_NAME = String.raw`([\w+=,.@-]+/)*[\w+=,.@-]{1,64}`;
const ROLE_ARN = String.raw`arn:aws[a-z-]*:iam::\d{12}:role/\S+`;

const profile = text("a profile's name").optional().describe('A profile of the AWS CLI.');
const externalId = text('text').optional().describe("The external id that the role's trust policy asks for.");

const account = mapping({
  profile,
  role: text("a role's name or ARN", new RegExp(`^(${ROLE_NAME}|${ROLE_ARN})$`))
    .optional()
    .describe('The name or ARN of the role to assume, from the profile if there is one.'),
  externalId,
});

const stateAccess = mapping({
  profile,
  role: text("a role's ARN, since a bucket's name does not give its account", new RegExp(`^${ROLE_ARN}$`))
    .optional()
    .describe('The ARN of the role to assume, from the profile if there is one.'),
  externalId,
  region: text('a region, such as eu-west-1', /^[a-z]{2,}(-[a-z]+)+-\d+$/)
    .optional()
    .describe('The region of the state bucket and its lock table.'),
});

const accounts = z.record(z.string().regex(/^\d{12}$/), account, {
  error: ({ code }) =>
    code === 'invalid_key'
      ? 'is not an account id: write all 12 digits, with any leading zeros and no dashes.'
      : 'must be a mapping from account ids to a profile or role.',
});

function rulesOf(ids: readonly string[]): z.ZodType<Settings['rules']> {
  return z.partialRecord(z.enum(ids), oneOf('level', ['off', ...SEVERITIES]), {
    error: (issue) =>
      issue.code === 'invalid_type'
        ? 'must be a mapping from rule ids to levels.'
        : unknown('rule', (issue as { keys?: string[] }).keys?.[0], ids),
  });
}

function ignoreOf(ids: readonly string[]): z.ZodType<Ignore> {
  return mapping({
    rule: oneOf('rule', ids).describe('The rule whose findings are ignored.'),
    address: text('an address, or "*" for every one').describe(
      "The resource's address or URN. * matches any text; nothing else is special.",
    ),
    source: text("a state's source, as scan prints it")
      .optional()
      .describe('Narrows the ignore to the states that match. * matches any text.'),
    reason: text('a sentence on why the finding is acceptable').describe('Why the finding is acceptable.'),
    expires: z.iso
      .date('must be a date, written YYYY-MM-DD.')
      .optional()
      .describe('The last day, in UTC, on which the ignore holds.'),
  });
}

const LIMIT = 'must be a whole number from 0 up.';
const limit = z.int(LIMIT).min(0, LIMIT).optional();
const DURING = 'days, hours or both, such as "Mon-Fri 08:00-18:00", "Sat,Sun" or "22:00-06:00"';

const expectation = mapping({
  select: selector
    .optional()
    .describe('It holds for each group or target on which this finds an action. Left out, for every one.'),
  during: text(DURING)
    .refine((typed) => parseDuring(typed) !== null, `must be ${DURING}.`)
    .optional()
    .describe(`When it must hold: ${DURING}. Left out, always.`),
  zone: zoneName.optional().describe('The zone that "during" is read in. By default UTC.'),
  minAtLeast: limit.describe('The minimum must be at least this.'),
  maxAtMost: limit.describe('The maximum must be at most this.'),
})
  .refine(
    ({ minAtLeast, maxAtMost }) => (minAtLeast ?? maxAtMost) !== undefined,
    'must have minAtLeast, maxAtMost or both.',
  )
  .refine(({ minAtLeast = 0, maxAtMost = Infinity }) => minAtLeast <= maxAtMost, {
    path: ['minAtLeast'],
    error: 'is above maxAtMost, so the two can never hold together.',
  })
  .meta({ anyOf: [{ required: ['minAtLeast'] }, { required: ['maxAtMost'] }] });

/** A section may be `null`, which is what YAML makes of one whose lines are all commented out. */
export const settingsSchema = mapping({
  version: z
    .literal(SETTINGS_VERSION, `must be ${SETTINGS_VERSION}.`)
    .optional()
    .describe('The version of this format. 1 when left out.'),
  targets: list(targetSchema)
    .min(1, 'must not be an empty list. Leave it out to search the working folder.')
    .nullish()
    .describe('What to read when the command line names no target.'),
  roleName: text(
    "a role's name (ASCII letters, digits and +=,.@_-), not an ARN",
    new RegExp(`^${ROLE_NAME}$`),
  )
    .optional()
    .describe('The role to assume in every account that "accounts" does not list.'),
  accounts: accounts.nullish().describe('How to reach each account, by its 12-digit id.'),
  stateAccess: stateAccess.nullish().describe('How to reach the state bucket and its lock table.'),
  rules: rulesOf(RULE_IDS).nullish().describe('Turns a rule off, or gives all its findings one severity.'),
  ignore: list(ignoreOf(RULE_IDS)).nullish().describe('Findings that are neither reported nor repaired.'),
  expect: list(expectation)
    .nullish()
    .describe('What must hold of the scheduled sizes over the next 366 days.'),
}).meta({ title: 'schedfix.yaml', description: 'Settings for schedfix.' });

export type SettingsFile = z.infer<typeof settingsSchema>;

/** The schema for settings that may also name `customRules`. */
export function settingsSchemaWith(
  ownRules: readonly { readonly id: string }[] = [],
): z.ZodType<SettingsFile> {
  const ids = [...RULE_IDS, ...ownRules.map(({ id }) => id)];
  return mapping({
    ...settingsSchema.shape,
    rules: rulesOf(ids).nullish(),
    ignore: list(ignoreOf(ids)).nullish(),
  });
}

/** A settings file gets committed, so it must not hold a passphrase. Settings that a program passes may. */
function refusePassphrases({ targets }: SettingsFile, context: z.RefinementCtx): void {
  for (const [index, target] of (targets ?? []).entries())
    if (typeof target !== 'string' && target.env?.PULUMI_CONFIG_PASSPHRASE)
      context.addIssue({
        code: 'custom',
        path: ['targets', index, 'env', 'PULUMI_CONFIG_PASSPHRASE'],
        message:
          'must not stand in a file. Name its variable with passphraseEnv, or its file with passphraseFile.',
      });
}

export function parseSettings(
  content: string,
  name: string,
  ownRules?: readonly { readonly id: string }[],
): SettingsFile {
  return parseYaml(content, name, {
    version: SETTINGS_VERSION,
    code: 'invalid-settings',
    schema: settingsSchemaWith(ownRules).superRefine(refusePassphrases),
  });
}
