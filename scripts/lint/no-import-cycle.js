// An ESLint rule that refuses an import which leads back to its own file. Imports of types and imports on demand count
// too, since a ring of those ties files together for a reader just as much.
import {readFileSync, statSync} from 'node:fs';
import {dirname, relative, resolve} from 'node:path';
import typescript from 'typescript';

const cache = new Map();

const targetOf = (file, specifier) =>
  specifier.startsWith('.') ? resolve(dirname(file), specifier).replace(/\.js$/, '.ts') : undefined;

/** An editor keeps ESLint running, so a file that has changed is read again. */
function importsOf(file) {
  const stamp = statSync(file, {throwIfNoEntry: false})?.mtimeMs;
  if (stamp === undefined) return [];
  if (cache.get(file)?.stamp !== stamp) {
    const {importedFiles} = typescript.preProcessFile(readFileSync(file, 'utf8'));
    cache.set(file, {stamp, imports: importedFiles.flatMap(({fileName}) => targetOf(file, fileName) ?? [])});
  }
  return cache.get(file).imports;
}

/** The shortest chain of imports from one file to another. `cleared` gains the files that are found not to lead there. */
function chainBetween(from, to, cleared) {
  const chains = new Map([[from, [from]]]);
  for (const [file, chain] of chains) {
    if (file === to) return chain;
    for (const next of importsOf(file))
      if (!chains.has(next) && !cleared.has(next)) chains.set(next, [...chain, next]);
  }
  for (const file of chains.keys()) cleared.add(file);
  return undefined;
}

export const noImportCycle = {
  meta: {type: 'problem', messages: {cycle: 'This import leads back here: {{chain}}'}},
  create(context) {
    const {filename, cwd} = context;
    const cleared = new Set();
    const check = ({source: node}) => {
      const target = typeof node?.value === 'string' && targetOf(filename, node.value);
      const chain = target && chainBetween(target, filename, cleared);
      if (chain)
        context.report({
          node,
          messageId: 'cycle',
          data: {chain: chain.map(file => relative(cwd, file)).join(' → ')},
        });
    };
    const kinds = [
      'ImportDeclaration',
      'ImportExpression',
      'TSImportType',
      'ExportNamedDeclaration',
      'ExportAllDeclaration',
    ];
    return Object.fromEntries(kinds.map(kind => [kind, check]));
  },
};
