// Runs before every test file: nothing that a test starts may reach AWS or find real credentials.
for (const name of Object.keys(process.env)) {
  if (/^(AWS|PULUMI|TF|TG)_|^(NO|FORCE)_COLOR$/.test(name)) Reflect.deleteProperty(process.env, name);
}

// A machine's own proxy cannot reach a test's servers.
const direct = [process.env.no_proxy ?? process.env.NO_PROXY, '127.0.0.1'].filter(Boolean).join();

Object.assign(process.env, {
  NO_PROXY: direct,
  no_proxy: direct,
  // A test that needs an answer points this at its own server.
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_ACCESS_KEY_ID: 'test',
  AWS_SECRET_ACCESS_KEY: 'test',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  CHECKPOINT_DISABLE: '1',
  PULUMI_SKIP_UPDATE_CHECK: 'true',
  PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: 'true',
});
