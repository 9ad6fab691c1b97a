import type { Env } from '../model/env.js';

const CREDENTIALS = [
  'AWS_ACCESS_KEY_ID',
  'AWS_SECRET_ACCESS_KEY',
  'AWS_SESSION_TOKEN',
  'AWS_PROFILE',
  'AWS_DEFAULT_PROFILE',
  'AWS_WEB_IDENTITY_TOKEN_FILE',
  'AWS_ROLE_ARN',
];

/** Whether a target's variables say whom to act as in AWS. */
export function namesCredentials(env: Env = {}): boolean {
  return [...CREDENTIALS, 'AWS_SHARED_CREDENTIALS_FILE'].some((name) => env[name]);
}

/** Hides the process's credentials from a target that has its own. Its keys would otherwise win over a target's profile. */
export function withOwnCredentials(env: Env): Env {
  return namesCredentials(env)
    ? { ...Object.fromEntries(CREDENTIALS.map((name) => [name, undefined])), ...env }
    : env;
}
