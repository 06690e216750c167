import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {planImport} from '../../dist/features/tmux/plan.js';
import {previewOf} from '../../dist/features/tmux/preview.js';
import {Reading} from '../../dist/features/tmux/reading.js';
import {defaultSettings} from '../../dist/settings/table.js';

/** Imports `text` as a tmux.conf in `home`, beside any other `files`, and writes no settings. */
export function imported(home, text, {files = {}, settings, env: more} = {}) {
  for (const [name, content] of Object.entries({'.tmux.conf': text, ...files})) {
    mkdirSync(dirname(join(home, name)), {recursive: true});
    writeFileSync(join(home, name), content);
  }
  const env = {HOME: home, PATH: '/usr/bin:/bin', SHELL: '/bin/bash', ...more};
  const before = {...defaultSettings(), ...settings};
  const reading = new Reading([join(home, '.tmux.conf')], {env, cwd: '/'});
  const plan = planImport(reading, before, env);
  const skipped = reading.lines.flatMap(({lines, reason}) => (reason ? `${lines[0]}: ${reason}` : []));
  return {...plan, reading, skipped, preview: previewOf(reading, plan, before).flat()};
}
