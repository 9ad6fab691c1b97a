import { migrate } from '../library/migrate.js';
import type { MigrateOptions } from '../library/options.js';
import { SchedfixError } from '../model/errors.js';
import { defineCommand } from './shared/command.js';
import { oneOf, RECORD_FLAG, repeatable } from './shared/flags.js';
import { PLAN_FLAGS, planAndApply } from './shared/planning.js';

export default defineCommand({
  name: 'migrate',
  operands: 'FILE [TARGET...]',
  summary: 'Change schedules in configuration, state and AWS together',
  flags: {
    allow: repeatable('unedited-source|zero-capacity|skipped-run', 'go ahead in spite of this'),
    via: oneOf(['aws', 'source', 'pulumi'], 'how the change reaches AWS', 'aws'),
    ...RECORD_FLAG,
    ...PLAN_FLAGS,
  },
  everyday: ['dry-run', 'yes', 'via', 'write-config', 'save-plan', 'allow'],
  refusals: {
    '--via state':
      'A migration cannot go --via state, since a refresh would bring the old start back. To change AWS only through your pipeline, use --via source.',
    '--refresh-only': 'With --refresh-only nothing would be migrated. Leave it out.',
    '--start-time': 'A migration writes only the starts that its steps call for. Leave out --start-time.',
  },
  examples: [
    ['schedfix migrate zone.yaml --via source', 'Edit only the source, for a pull request'],
    ['schedfix migrate zone.yaml --write-config --dry-run', 'See the diffs, and what they do to the runs'],
    ['schedfix migrate freeze.yaml terragrunt:live --write-config', 'Migrate every unit'],
    ['schedfix migrate sale.yaml pulumi:. --allow unedited-source', 'Leave the edits of the program to you'],
  ],
  run([steps, ...targets], args, terminal) {
    if (steps === undefined)
      throw new SchedfixError('usage', 'Name a migration file. See: schedfix migrate --help');
    const allow = args.allow as MigrateOptions['allow'];
    return planAndApply(
      'schedfix migrate',
      (options) => migrate({ ...options, steps, allow, record: args.record }),
      targets,
      args,
      terminal,
    );
  },
});
