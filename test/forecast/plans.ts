import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes `tfplan.json`. Each change is a resource as in a state, its actions and the attributes that it will have, `undefined` where computed. */
export function writeTerraformPlan(dir: string, changes, providerVersion = '6.46.0'): void {
  const resource_changes = changes.map(([{ type, name, instances }, actions, edits]) => {
    const [{ attributes }] = instances;
    const after = actions.join() === 'delete' ? null : { ...attributes, ...edits };
    const after_unknown = Object.fromEntries(
      Object.entries(edits ?? {}).map(([key, value]) => [key, value === undefined]),
    );
    return {
      address: `${type}.${name}`,
      mode: 'managed',
      type,
      name,
      change: { actions, before: actions.join() === 'create' ? null : attributes, after, after_unknown },
    };
  });
  const resources = resource_changes.map(({ address, mode, type, name, change: { after } }) => {
    const constants = Object.entries(after ?? {}).map(([key, constant_value]) => [key, { constant_value }]);
    return {
      address,
      mode,
      type,
      name,
      provider_config_key: 'aws',
      expressions: Object.fromEntries(constants),
    };
  });
  const configuration = {
    provider_config: { aws: { name: 'aws', version_constraint: providerVersion } },
    root_module: { resources },
  };
  const document = {
    format_version: '1.2',
    terraform_version: '1.15.5',
    planned_values: {},
    resource_changes,
    configuration,
  };
  writeFileSync(join(dir, 'tfplan.json'), JSON.stringify(document));
}
