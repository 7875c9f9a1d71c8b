const { readFileSync, readlinkSync } = require('node:fs');

const DIRECTORY = '/var/run/tls';

/** Passes `onChange` the key, certificate and trust bundle now, and again whenever the kubelet has replaced them. */
exports.watchTlsFiles = (onChange) => {
  let loaded;
  const load = () => {
    // The kubelet writes a new directory and then moves this link, so files read through one target belong together.
    const version = readlinkSync(`${DIRECTORY}/..data`);
    if (version === loaded) return;
    const read = (file) => readFileSync(`${DIRECTORY}/${version}/${file}`);
    onChange({ key: read('tls.key'), cert: read('tls.crt'), ca: read('ca.crt') });
    loaded = version;
  };
  load();
  setInterval(() => {
    try {
      load();
    } catch (error) {
      console.error(`keeping the files in use for now: ${error.message}`);
    }
  }, 1000);
};
