/** Splits code into tokens with highlight.js. Only the syntax worker loads this. */
import hljs from 'highlight.js/lib/common';
import clojure from 'highlight.js/lib/languages/clojure';
import cmake from 'highlight.js/lib/languages/cmake';
import dart from 'highlight.js/lib/languages/dart';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import elixir from 'highlight.js/lib/languages/elixir';
import erlang from 'highlight.js/lib/languages/erlang';
import groovy from 'highlight.js/lib/languages/groovy';
import haskell from 'highlight.js/lib/languages/haskell';
import julia from 'highlight.js/lib/languages/julia';
import nix from 'highlight.js/lib/languages/nix';
import ocaml from 'highlight.js/lib/languages/ocaml';
import powershell from 'highlight.js/lib/languages/powershell';
import protobuf from 'highlight.js/lib/languages/protobuf';
import scala from 'highlight.js/lib/languages/scala';
import type {Token, TokenKind} from './syntax.js';

const MORE = {
  clojure,
  cmake,
  dart,
  dockerfile,
  elixir,
  erlang,
  groovy,
  haskell,
  julia,
  nix,
  ocaml,
  powershell,
  protobuf,
  scala,
};
for (const [name, grammar] of Object.entries(MORE)) hljs.registerLanguage(name, grammar);

/** The names and extensions that highlight.js does not know a language by. */
const LANGUAGES = new Map(
  Object.entries({
    'cmakelists.txt': 'cmake',
    gemfile: 'ruby',
    rakefile: 'ruby',
    gradle: 'groovy',
    htm: 'xml',
    jl: 'julia',
    m: 'objectivec',
    pyi: 'python',
    svelte: 'xml',
    vue: 'xml',
  }),
);

/** A grammar's patterns can take very long over a line of minified code. */
const LONGEST_LINE = 2000;

const KINDS: readonly [RegExp, TokenKind][] = [
  [/^hljs-(comment|quote)/, 'comment'],
  [/^hljs-(keyword|name|selector-tag|doctag|meta|bullet|template-tag)/, 'keyword'],
  [/^hljs-(string|regexp|code|link|char)/, 'string'],
  [/^hljs-(number|literal|symbol|type|built_in|attr|selector|title class_)/, 'constant'],
  [/^hljs-(title|section)/, 'name'],
  [/^hljs-subst/, 'plain'],
];

function languageOf(path: string): string | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1).toLowerCase();
  const words = [
    name,
    name.slice(name.lastIndexOf('.') + 1),
    ...(name.startsWith('dockerfile.') ? ['dockerfile'] : []),
  ];
  return words
    .map(word => LANGUAGES.get(word) ?? word)
    .find(word => word !== 'constructor' && hljs.getLanguage(word));
}

/** Returns each line's tokens, or no lines for a file of an unknown language. */
export function highlight(path: string, lines: readonly string[]): Token[][] {
  const language = languageOf(path);
  if (language === undefined) return [];
  const code = lines.map(line => (line.length > LONGEST_LINE ? '' : line)).join('\n');
  const {value: html} = hljs.highlight(code, {language, ignoreIllegals: true});
  const result: Token[][] = [[]];
  const kinds: TokenKind[] = ['plain'];
  let end = 0;
  for (const [piece, classes] of html.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    const kind = kinds.at(-1) ?? 'plain';
    if (classes !== undefined) kinds.push(KINDS.find(([pattern]) => pattern.test(classes))?.[1] ?? kind);
    else if (piece === '</span>') kinds.pop();
    else if (piece === '\n') {
      result.push([]);
      end = 0;
    } else result.at(-1)?.push([(end += piece.replace(/&[^;]+;/g, '&').length), kind]);
  }
  return result;
}
