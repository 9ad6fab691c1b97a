import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS } from './tools.js';

export const PROVIDERS = {
  '6.46': { version: '6.46.0', environment: 'main' },
  '5.38': { version: '5.38.0', environment: 'aws-5.38' },
};
export type Provider = keyof typeof PROVIDERS;

/** Borrows the provider from the pool of `provider-pool.ts`. Where there is no pool, it starts the provider. */
const script = (binary: string): string => `#!/bin/bash
binary='${binary.replaceAll("'", `'\\''`)}'
[ -n "$PROVIDER_POOL_PORT" ] || exec "$binary" "$@"
trap '' INT
exec 3<>"/dev/tcp/127.0.0.1/$PROVIDER_POOL_PORT"
{ echo "$binary"; env | grep ^AWS_; echo; } >&3
exec cat <&3
`;

/**
 * Fills `dir` with a provider mirror for both registries, and returns a CLI configuration file that
 * allows no other source. The mirror holds scripts that start the real providers: every command
 * hashes its provider's file, and the real one is over a gigabyte.
 */
export function writeMirror(dir: string): string {
  for (const { version, environment } of Object.values(PROVIDERS)) {
    const installed = join(TOOLS, environment, 'plugins/registry.terraform.io/hashicorp/aws', version);
    const file = `terraform-provider-aws_v${version}`;
    for (const platform of readdirSync(installed)) {
      const binary = join(installed, platform, file);
      for (const registry of ['registry.terraform.io', 'registry.opentofu.org']) {
        const folder = join(dir, registry, 'hashicorp/aws', version, platform);
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, file), script(binary), { mode: 0o755 });
      }
    }
  }
  const configuration = join(dir, 'cli.tfrc');
  const mirror = `filesystem_mirror {\n    path = ${JSON.stringify(dir)}\n  }`;
  writeFileSync(configuration, `provider_installation {\n  ${mirror}\n}\n`);
  return configuration;
}

/** The endpoint and the keys come from the environment. */
export function providerFile(provider: Provider, region: string): string {
  return `terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "${PROVIDERS[provider].version}" }
  }
}

provider "aws" {
  region                      = "${region}"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  s3_use_path_style           = true
  max_retries                 = 1
}
`;
}
