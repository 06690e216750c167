import {readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';

/** The notices that must go with a copy of each package that has a file among `inputs`. */
export function licences(root, inputs) {
  const packages = new Set(inputs.flatMap(path => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...packages].sort().map(path => {
    const read = name => readFileSync(join(root, path, name), 'utf8');
    const {name, version, license} = JSON.parse(read('package.json'));
    const texts = readdirSync(join(root, path)).filter(file => /^licen[cs]e/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map(file => read(file).trim())].join('\n\n');
  });
  return `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
