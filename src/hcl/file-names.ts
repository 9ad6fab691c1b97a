export function isTerraformFile(name: string): boolean {
  return /^[^.].*\.(tf|tofu)(\.json)?$/s.test(name);
}

export function isTerragruntFile(name: string): boolean {
  return name === 'terragrunt.hcl' || name === 'terragrunt.hcl.json';
}

export function isConfiguration(name: string): boolean {
  return isTerraformFile(name) || isTerragruntFile(name);
}

export function isOverride(file: string): boolean {
  return /(^|[_/\\])override\.(tf|tofu)(\.json)?$/.test(file);
}

/** The files of a folder that Terraform or OpenTofu loads. `main.tofu` takes the place of `main.tf`. */
export function configurationFiles(names: readonly string[]): string[] {
  const shadowed = (name: string): boolean =>
    /\.tf(\.json)?$/.test(name) && names.includes(name.replace(/\.tf(\.json)?$/, '.tofu$1'));
  return names.filter((name) => isTerraformFile(name) && !shadowed(name));
}
