// What people do to the sources between commands.
import { ACTIONS, SOURCES, type Name } from './estate.js';
import type { Site } from './site.js';

const change = (site: Site, file: string, from: string | RegExp, to: string) =>
  site.write(file, site.read(file).replace(from, to));

export const sourcesOf = (site: Site) =>
  Object.fromEntries(Object.keys(SOURCES).map((file) => [file, site.read(file)]));

export function checkOut(site: Site, sources: Record<string, string>): void {
  for (const [file, text] of Object.entries(sources)) site.write(file, text);
}

export function addComment(site: Site, name: Name): void {
  change(site, `${ACTIONS[name].root}/main.tf`, `" "${name}" {\n`, '$&  # Agreed with the shop team.\n');
}

const EXPRESSION_AT: Record<Name, [string, RegExp]> = {
  up: ['day/main.tf', /(morning += )".*"/],
  down: ['night/main.tf', /(recurrence += )".*"/],
  open: ['api/terraform.tfvars', /(opening += )".*"/],
  close: ['api/close.yaml', /(cron: ).*(?= #)/],
};

export function editExpression(site: Site, name: Name, expression: string): void {
  change(site, ...EXPRESSION_AT[name], `$1"${expression}"`);
}

/** Makes the local that holds the hour of `up` feed the backup plan too. */
export function shareLocal(site: Site): void {
  change(site, 'day/main.tf', /(schedule += )"cron.*"/, '$1"cron(${local.morning})"');
}

/** Makes that local feed the backup plan alone. `up` keeps its hour, as a literal. */
export function rewireLocal(site: Site): void {
  const [, literal] = /morning += (".*")/.exec(site.read('day/main.tf')) ?? [];
  change(site, 'day/main.tf', /(recurrence += )local\.morning/, `$1${literal}`);
  shareLocal(site);
}

/** Writes the hour of `down` as a sum, which schedfix cannot edit. */
export function computeHour(site: Site): void {
  change(site, 'night/main.tf', /(recurrence += "0 )(?:(\d+)|\$\{(local\.evening)\})/, '$1${$2$3 + 0}');
}
