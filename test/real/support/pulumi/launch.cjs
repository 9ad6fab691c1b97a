// Runs a bundle from V8's code cache, which the first run writes. Node 20 has no such cache of its own.
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { createRequire, wrap } = require('node:module');
const { dirname } = require('node:path');
const { Script } = require('node:vm');

/** The bundle finds what it has left out as the file `home` would. */
module.exports = function launch(bundle, home) {
  const cache = `${bundle}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(wrap(readFileSync(bundle, 'latin1')), { filename: bundle, cachedData });
  if (!cachedData) {
    const save = () => {
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      renameSync(`${cache}.${process.pid}`, cache);
    };
    // Pulumi kills its plugins, so they never see an exit.
    setTimeout(save, 200).unref();
    process.on('exit', save);
  }
  script.runInThisContext()({}, createRequire(home), {}, home, dirname(home));
};
