/** Environment variables that go on top of the process's own. `undefined` removes one. They may hold secrets. */
export type Env = Readonly<Record<string, string | undefined>>;

/** The variables as a child process would get them. */
export function overProcessEnv(env: Env | undefined): Env {
  return env ? { ...process.env, ...env } : process.env;
}
