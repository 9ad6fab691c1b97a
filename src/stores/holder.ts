import { hostname, userInfo } from 'node:os';

/** Who we are, for the locks that we take. */
export function ourselves(): { username: string; hostname: string } {
  try {
    return { username: userInfo().username, hostname: hostname() };
  } catch {
    // Containers often run under a user id that has no name.
    return { username: 'unknown', hostname: hostname() };
  }
}
