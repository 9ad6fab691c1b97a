import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';

/** Where `scripts/install-tools.js` puts them. */
export const TOOLS = resolve(process.env.SCHEDFIX_TOOLS || join(homedir(), '.cache/schedfix-tools'));

/** A `PATH` that finds terraform, tofu, terragrunt, pulumi, moto_server, jaq and actionlint first. */
export const TOOLS_PATH = [join(TOOLS, 'main/bin'), process.env.PATH].join(delimiter);
