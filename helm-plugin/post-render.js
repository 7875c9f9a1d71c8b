#!/usr/bin/env node
// Helm's post-renderer: `synth [BLUEPRINT] [OPTIONS] -`. Helm 3 runs this file, and Helm 4 runs it through plugin.js.
// It always reads standard input, as Helm would uninstall whatever the output lacks.
const args = process.argv.splice(2);
const blueprint = args.length === 0 || args[0].startsWith('-') ? ['blueprint.yaml'] : [];
process.argv.push('synth', ...blueprint, ...args, '-');
require('../lib/bin/cli.js');
