import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** What each folder of `src` may import besides `model` and `kinds`, and so the one direction in which data flows. */
const LAYERS = {
  model: [],
  aws: [],
  kinds: ['aws'],
  schedule: [],
  state: [],
  hcl: [],
  declared: ['hcl', 'schedule', 'state'],
  sources: ['hcl', 'declared', 'forecast', 'schedule', 'state', 'stores', 'environment'],
  init: ['hcl', 'declared', 'state', 'stores'],
  settings: ['schedule', 'state'],
  stores: ['aws', 'state', 'hcl'],
  forecast: ['schedule'],
  timeline: ['schedule', 'forecast', 'change'],
  change: ['schedule', 'forecast'],
  steps: ['schedule', 'state', 'change'],
  rules: ['plan', 'change', 'steps', 'settings', 'schedule', 'forecast', 'state', 'declared', 'sources'],
  plan: ['schedule', 'state', 'forecast', 'change', 'steps', 'sources', 'settings'],
  migrate: ['schedule', 'state', 'forecast', 'declared', 'change', 'steps', 'plan'],
  status: ['schedule', 'state', 'forecast', 'change', 'steps', 'migrate'],
  adopt: ['schedule', 'state', 'forecast', 'rules'],
  environment: ['aws', 'settings', 'state', 'stores'],
  journal: ['environment', 'state', 'stores', 'steps', 'plan'],
  look: [
    'aws',
    'schedule',
    'state',
    'stores',
    'environment',
    'forecast',
    'change',
    'steps',
    'rules',
    'sources',
    'journal',
  ],
  scan: [
    'change',
    'look',
    'sources',
    'hcl',
    'environment',
    'journal',
    'aws',
    'schedule',
    'forecast',
    'state',
    'stores',
    'declared',
    'settings',
    'rules',
    'plan',
    'migrate',
  ],
  planner: [
    'schedule',
    'state',
    'change',
    'steps',
    'journal',
    'look',
    'environment',
    'forecast',
    'rules',
    'plan',
    'migrate',
    'status',
    'scan',
    'sources',
  ],
  apply: [
    'environment',
    'journal',
    'aws',
    'schedule',
    'settings',
    'state',
    'stores',
    'sources',
    'change',
    'steps',
    'look',
    'planner',
    'plan',
  ],
  report: ['change', 'steps', 'schedule', 'forecast', 'state', 'timeline', 'plan'],
  library: [
    'environment',
    'journal',
    'aws',
    'schedule',
    'forecast',
    'stores',
    'settings',
    'rules',
    'plan',
    'migrate',
    'adopt',
    'timeline',
    'scan',
    'init',
    'planner',
    'apply',
  ],
  commands: ['library', 'report'],
};
const PURE = [
  'adopt',
  'change',
  'steps',
  'migrate',
  'status',
  'model',
  'schedule',
  'state',
  'rules',
  'plan',
  'forecast',
  'timeline',
  'report',
];
const MAY_NAME_KINDS = ['kinds', 'rules'];
const KIND_NAME = {
  selector: `:not(TSPropertySignature) > Literal[value=/^(${readdirSync(new URL('src/kinds', import.meta.url))
    .filter((name) => !name.includes('.'))
    .join('|')})$/]`,
  message: 'Only kinds/ and rules/ name a kind. Ask the registry in kinds/index.ts what the kind does.',
};

function layerRules([layer, allowed]) {
  const common = ['model', 'aws'].includes(layer) ? ['model'] : ['model', 'kinds'];
  const forbidden = Object.keys(LAYERS).filter((other) => ![layer, ...common, ...allowed].includes(other));
  // The table of stores does no I/O, so any folder may ask it.
  const upward = `^(\\.\\.\\x2f)+(?!stores\\x2fregistry)(${forbidden.join('|')})\\x2f`;
  const message = `${layer}/ may import only ${[...common, ...allowed].join(', ')}.`;
  const io = { regex: '^(node:(fs|child_process|net|https?)|@aws-sdk/)', message: `${layer}/ does no I/O.` };
  const clock =
    "CallExpression[callee.object.name='Date'][callee.property.name='now'], NewExpression[callee.name='Date'][arguments.length=0]";
  const isPure = PURE.includes(layer);
  return {
    files: [`src/${layer}/**/*.ts`],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ regex: upward, message }, ...(isPure ? [io] : [])] }],
      'no-restricted-syntax': [
        'error',
        { selector: `ImportExpression[source.value=/${upward}/]`, message },
        ...(MAY_NAME_KINDS.includes(layer) ? [] : [KIND_NAME]),
        ...(isPure ? [{ selector: clock, message: `${layer}/ is told the time.` }] : []),
      ],
      'no-restricted-properties': [
        layer === 'commands' ? 'off' : 'error',
        ...['stdout', 'stderr', 'exit'].map((property) => ({
          object: 'process',
          property,
          message: 'Only the CLI prints or exits.',
        })),
      ],
    },
  };
}

export default defineConfig(
  { ignores: ['dist', 'coverage', 'test/fixtures'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.ts'],
    // AssemblyScript's own compiler checks its types.
    ignores: ['src/state/json/scanner/*'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      'no-console': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  Object.entries(LAYERS).map(layerRules),
);
