import { SchedfixError } from '../../model/errors.js';
import { shellCommand } from '../../model/text.js';
import { explainPulumi, type PulumiProject } from '../../stores/pulumi/run.js';

/** A program or a provider can print any secret, so only these fixed phrases are ever repeated. */
const QUOTABLE = [
  /Given (?:start|end) time (?:is in the past|must be after start time)/,
  /Desired capacity must be (?:greater|less) than or equal to (?:min|max) size/,
  /Scheduled action with this scheduled start time already exists/,
  /AccessDenied|ExpiredToken|InvalidClientTokenId|No valid credential sources found/,
  /Throttling|ValidationError|ValidationException/,
  /no (?:language|resource) plugin/,
  /Cannot find module/,
  /Missing required configuration variable/,
  /violates plan/,
  /cannot be deleted|unable to (?:delete|replace) resource/,
];

/** Why a refresh, a preview or an update failed, and how to see the rest. */
export function explainFailure(
  project: Required<PulumiProject>,
  command: string,
  diagnostics: string,
  stderr: string,
): SchedfixError {
  const known = explainPulumi(project, `pulumi ${command}`, stderr);
  if (known.code !== 'tool-failed') return known;

  const phrase = QUOTABLE.map((pattern) => pattern.exec(diagnostics + stderr)?.[0]).find(Boolean);
  const place = ['--cwd', project.dir, '--stack', project.stack];
  const again = { refresh: ['refresh', '--preview-only'], up: ['up', '--refresh=false'] }[command];
  return new SchedfixError(
    'tool-failed',
    `"pulumi ${command}" failed${phrase ? ` with "${phrase}"` : ''}. Its output is withheld, as it may hold secrets: ` +
      `"${shellCommand(['pulumi', ...(again ?? [command]), ...place])}" shows it.`,
  );
}
