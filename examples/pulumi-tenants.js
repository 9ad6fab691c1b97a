// One inline Pulumi program, deployed for several tenants at once. Each has its own backend, passphrase and AWS keys.
import * as aws from '@pulumi/aws';
import { LocalWorkspace } from '@pulumi/pulumi/automation/index.js';
import { beforeUp } from 'schedfix';

/** `envVars` holds the tenant's PULUMI_BACKEND_URL, PULUMI_CONFIG_PASSPHRASE and AWS credentials. */
export async function deployTenant({ envVars, group, recurrence }, options) {
  const program = async () => {
    new aws.autoscaling.Schedule('nightly', {
      autoscalingGroupName: group,
      scheduledActionName: 'nightly',
      recurrence,
      minSize: 1,
      maxSize: 4,
      desiredCapacity: 1,
    });
  };
  const stack = await LocalWorkspace.createOrSelectStack(
    { projectName: 'shop', stackName: 'prod', program },
    { envVars },
  );

  // Without this line, a change fails with "Given start time is in the past" once the schedule has run.
  await beforeUp(stack, options);
  return stack.up();
}

export function deployAll(tenants, options) {
  return Promise.all(tenants.map((tenant) => deployTenant(tenant, options)));
}
