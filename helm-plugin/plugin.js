// The entry point for Helm 4, which discards a plugin's standard error. It runs post-render.js and relays its messages.
const { spawnSync } = require('node:child_process');
const { appendFileSync, statSync } = require('node:fs');
const { join } = require('node:path');

const { status, stdout, stderr } = spawnSync(process.execPath, [join(__dirname, 'post-render.js'), ...process.argv.slice(2)], {
  stdio: ['inherit', 'pipe', 'pipe'],
  encoding: 'utf8',
  maxBuffer: Infinity,
});

function prefixLines(prefix, text) {
  return text.trimEnd().split('\n').map((line) => `${(prefix + line).trimEnd()}\n`).join('');
}

/** Writes to Helm's own standard error on Linux, or else to the terminal. Helm would overwrite text appended to a regular file. */
function printWarnings(text) {
  for (const device of [`/proc/${process.ppid}/fd/2`, process.platform === 'win32' ? '\\\\.\\CON' : '/dev/tty']) {
    try {
      if (device.startsWith('/proc/') && statSync(device).isFile()) continue;
      return appendFileSync(device, text, { flag: 'r+' });
    } catch {
      // The warnings are also comments in the manifests.
    }
  }
}

if (status !== 0) {
  // For a nonzero status Helm prints only "exited with error". For output that is a string and not a manifest, it prints
  // the string, and it fails before it changes the release.
  process.stdout.write(`|\n${prefixLines('  ', `cdk8s-workload-identity rejected the release:\n\n${stderr}`)}`);
} else if (stderr) {
  printWarnings(stderr);
  process.stdout.write(prefixLines('# ', stderr) + stdout.replace(/^---\n/, ''));
} else {
  process.stdout.write(stdout);
}
