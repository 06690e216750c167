// Node takes longer to find and link a few dozen modules than to start, so an entry point ships as one file.
import {readFile} from 'node:fs/promises';
import {isBuiltin} from 'node:module';
import {dirname, join, relative} from 'node:path';
import {build} from 'esbuild';

/**
 * An import of what stays outside a bundle would be hoisted to its top, even from a module that is loaded on
 * demand, and an import of a built-in also loads all that its lazy properties lead to. `require` does neither.
 * For our own modules, it even waits until the first use of a name.
 */
const requireTheRest = {
  name: 'require-the-rest',
  setup(plugin) {
    plugin.onResolve({filter: /^[^.]/}, ({path, kind, importer}) => {
      if (!isBuiltin(path)) return undefined;
      if (kind === 'require-call') return {path, external: true};
      return {path, namespace: importer.endsWith('.ts') ? 'on-use' : 'outside'};
    });
    plugin.onLoad({filter: /./, namespace: 'outside'}, ({path}) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
    plugin.onLoad({filter: /./, namespace: 'on-use'}, ({path}) => ({
      contents: `module.exports = Object.create(new Proxy({}, {
        get: (_, name, asker) => Object.defineProperty(asker, name, {value: require(${JSON.stringify(path)})[name]})[name],
      }));`,
    }));
  },
};

/** src/client/ui/chrome.ts gives blessed a terminal of its own, and uses none of the widgets that its index would load. */
const leanBlessed = {
  name: 'lean-blessed',
  setup(plugin) {
    plugin.onLoad({filter: /blessed\/lib\/(blessed|program)\.js$/}, () => ({contents: ''}));
  },
};

/** Lets a module act in a bundle as it does in a file of its own. */
const keepPlaces = entryPoint => ({
  name: 'keep-places',
  setup(plugin) {
    plugin.onLoad({filter: /\.ts$/}, async ({path}) => {
      const place = JSON.stringify(relative(dirname(entryPoint), path).replace(/\.ts$/, '.js'));
      const contents = (await readFile(path, 'utf8'))
        // A package that is required on first use is bundled too, since by then it may have left the disk.
        .replaceAll("createRequire(import.meta.url)('", "require('")
        .replaceAll('import.meta.url', `new URL(${place}, import.meta.url).href`)
        // esbuild bundles every file that a computed import can name, but takes its extension literally.
        .replace(/(import\(`[^`]*)\.js`/g, '$1.ts`');
      return {contents, loader: 'ts'};
    });
  },
});

const requireFrom = url => `const require = process.getBuiltinModule('node:module').createRequire(${url});`;

/** `ownUrl` is what stands for `import.meta.url`. A `function` is for src/storage/precompiled.ts to call. */
const FORMATS = {
  esm: {format: 'esm', ownUrl: 'import.meta.url', before: requireFrom('import.meta.url')},
  cjs: {
    format: 'cjs',
    ownUrl: 'ownUrl',
    before: "'use strict'; const ownUrl = require('node:url').pathToFileURL(__filename);",
  },
  function: {
    format: 'esm',
    ownUrl: 'ownUrl',
    // Parsing it as an arrow function would leave Node 24 with 12 MB more.
    before: `(async function (ownUrl, LOADER) { 'use strict'; ${requireFrom('ownUrl')}`,
    after: '})',
  },
};

/**
 * V8 holds a script's text for as long as it runs, and takes two bytes for every character if one is not ASCII. esbuild
 * escapes those of strings and names. The rest are in patterns and comments, where an escape means the same.
 */
const inAscii = text =>
  text.replace(/[^\0-\x7f]/g, unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Resolves to `{path, text}`, and the `inputs` that it was made from. */
export async function bundle({path, format: kind}, options) {
  const entryPoint = join(options.absWorkingDir, 'src', path);
  const {format, ownUrl, before, after = ''} = FORMATS[kind];
  const {outputFiles, metafile} = await build({
    ...options,
    entryPoints: [entryPoint],
    bundle: true,
    mainFields: ['module', 'main'],
    preserveSymlinks: true,
    format,
    banner: {js: before},
    footer: {js: after},
    define: {...options.define, 'import.meta.url': ownUrl},
    plugins: [requireTheRest, leanBlessed, keepPlaces(entryPoint)],
  });
  const [output] = outputFiles;
  return {path: output.path, text: inAscii(output.text), inputs: Object.keys(metafile.inputs)};
}
