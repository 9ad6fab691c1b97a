import type { TerraformTool } from '../model/location.js';

export function isTofuFile(name: string): boolean {
  return /^[^.].*\.tofu(\.json)?$/s.test(name);
}

export function isTerraformFile(name: string): boolean {
  return /^[^.].*\.(tf|tofu)(\.json)?$/s.test(name);
}

export function isTerragruntFile(name: string): boolean {
  return name === 'terragrunt.hcl' || name === 'terragrunt.hcl.json';
}

export function isConfiguration(name: string): boolean {
  return isTerraformFile(name) || isTerragruntFile(name);
}

/** YAML or JSON that holds plain values, also as a template such as `schedules.yaml.tftpl`. */
export function isDataFile(file: string): boolean {
  return /(\.ya?ml|(?<!\.(tf|tofu|tfvars|hcl))\.json)(\.(tftpl|tm?pl))?$/i.test(file);
}

/** Whether a function of Terraform or Terragrunt reads the file that its first operand names. */
export function readsFile(name: string): boolean {
  return /^(file(base64)?(md5|sha\d+)?|templatefile|read_tfvars_file|sops_decrypt_file)$/.test(name);
}

export function isOverride(file: string): boolean {
  return /(^|[_/\\])override\.(tf|tofu)(\.json)?$/.test(file);
}

/** The files of a folder that a tool loads. Only OpenTofu reads `main.tofu`, which then takes the place of `main.tf`. */
export function configurationFiles(names: readonly string[], tool: TerraformTool = 'tofu'): string[] {
  if (tool === 'terraform') return names.filter((name) => isTerraformFile(name) && !isTofuFile(name));
  const shadowed = (name: string): boolean =>
    /\.tf(\.json)?$/.test(name) && names.includes(name.replace(/\.tf(\.json)?$/, '.tofu$1'));
  return names.filter((name) => isTerraformFile(name) && !shadowed(name));
}
