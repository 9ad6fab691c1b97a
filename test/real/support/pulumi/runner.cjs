// The Node SDK's own runner, with the packages that a program may import. Bundled, they load in a fraction of the time.
const Module = require('node:module');

// The index of @pulumi/aws takes seconds to load every service.
const packages = {
  '@pulumi/pulumi': () => require('@pulumi/pulumi'),
  '@pulumi/aws': () => ({
    appautoscaling: require('@pulumi/aws/appautoscaling'),
    autoscaling: require('@pulumi/aws/autoscaling'),
    ssm: require('@pulumi/aws/ssm'),
  }),
};
const load = Module._load;
Module._load = (name, ...rest) => (Object.hasOwn(packages, name) ? packages[name]() : load(name, ...rest));

require('@pulumi/pulumi/cmd/run');
