/** Reads the JSON files that people write: comments, trailing commas, a byte-order mark and CRLF are all fine. */
import {readFileSync, statSync} from 'node:fs';
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import * as v from 'valibot';
import {codeOf, Failure, messageOf} from '../base/failure.js';
import {didYouMean} from '../base/nearest.js';

export type JsonPath = (string | number)[];

const MAX_FILE_BYTES = 1024 * 1024;

/** Returns undefined if there is no such file. With `lossy`, bytes that are not UTF-8 become U+FFFD. */
export function readText(path: string, {lossy = false} = {}): string | undefined {
  try {
    const stats = statSync(path, {throwIfNoEntry: false});
    if (!stats) return undefined;
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MAX_FILE_BYTES) throw new Error('it is larger than 1 MB');
    return new TextDecoder('utf-8', {fatal: !lossy}).decode(readFileSync(path));
  } catch (error) {
    const undecodable = codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    throw new Failure(
      `cannot read ${path}: ${undecodable ? 'it is in another encoding; save it as UTF-8' : messageOf(error)}`,
    );
  }
}

/** The schemas for objects would take a list for one whose keys are 0, 1 and so on. */
export function notList<Output>(schema: v.GenericSchema<unknown, Output>): v.GenericSchema<unknown, Output> {
  return v.pipe(
    v.unknown(),
    v.check(value => !Array.isArray(value), 'expected an object, not a list'),
    schema,
  );
}

/** An object that has only these keys. Any other is reported with the nearest of them. */
export function fields<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.GenericSchema<unknown, v.InferOutput<v.StrictObjectSchema<Entries, undefined>>> & {entries: Entries} {
  const unknownKey = (key: unknown): string =>
    `unknown key "${String(key)}"${didYouMean(String(key), Object.keys(entries))}`;
  const schema = notList(
    v.strictObject(entries, ({expected, input, received}) => {
      if (expected === 'never') return unknownKey(input);
      return expected === 'Object' ? `expected an object, not ${received}` : `${expected} is missing`;
    }),
  );
  return Object.assign(schema, {entries});
}

export function oneOf<const Options extends readonly string[]>(
  options: Options,
): v.PicklistSchema<Options, (issue: v.PicklistIssue) => string> {
  return v.picklist(options, ({received}) => `expected one of ${options.join(', ')}, not ${received}`);
}

const TYPE_WORDS: Readonly<Record<string, string>> = {
  string: 'text in double quotes',
  number: 'a number',
  boolean: 'true or false',
  Array: 'a list',
  Object: 'an object',
};

function describe({expected, received}: v.BaseIssue<unknown>): string {
  return `expected ${TYPE_WORDS[expected ?? ''] ?? expected ?? 'something else'}, not ${received === 'Array' ? 'a list' : received === 'Object' ? 'an object' : received}`;
}

function describeSyntax({error, offset}: ParseError, text: string): string {
  const words = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const rest = text.slice(offset);
  const [literal] = /^(true|false|null)\b/i.exec(rest) ?? [];
  if (literal && /[A-Z]/.test(literal)) return `${words}; write ${literal.toLowerCase()}, in small letters`;
  if (rest.startsWith('#')) return `${words}; a comment starts with //`;
  if (/^(?![ \t\r\n])[\p{Z}\p{C}]/u.test(rest)) {
    const code = (rest.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    return `${words}; remove the invisible character U+${code}`;
  }
  return /^['\u2018\u201c\p{L}]/u.test(rest)
    ? `${words}; names and text go in straight double quotes`
    : words;
}

export class JsonFile {
  /** The value is as much of the file as could be parsed, or undefined if the file is empty. */
  readonly value: unknown;
  readonly syntaxError: Failure | undefined;
  readonly #root: Node | undefined;

  constructor(
    readonly path: string,
    private readonly text: string,
  ) {
    const errors: ParseError[] = [];
    try {
      this.#root = parseTree(text, errors, {allowTrailingComma: true, allowEmptyContent: true});
      this.value = this.#root && getNodeValue(this.#root);
    } catch {
      throw new Failure(`${path}: it is nested too deeply`);
    }
    const [error] = errors;
    this.syntaxError = error
      ? this.#failure(error.offset, describeSyntax(error, text))
      : this.#root && this.#repeatedKey(this.#root);
  }

  /** A mistake at a path, or at the nearest part of it that is in the file. */
  mistake(path: JsonPath, message: string): Failure {
    const node = this.#root && findNodeAtLocation(this.#root, path);
    if (!node && path.length > 0) return this.mistake(path.slice(0, -1), message);
    return this.#failure((node?.parent?.type === 'property' ? node.parent : node)?.offset ?? 0, message);
  }

  /** Checks `value`, which stands at `path` in this file. */
  check<Output>(schema: v.GenericSchema<unknown, Output>, value: unknown, path: JsonPath = []): Output {
    const result = v.safeParse(schema, value, {message: describe});
    if (result.success) return result.output;
    // A mistyped key is also a missing one, and its own place is the one to show.
    const issue = result.issues.find(({expected}) => expected === 'never') ?? result.issues[0];
    const at = [...path, ...(issue.path ?? []).map(({key}) => key as string | number)];
    const named =
      issue.path?.at(-1)?.origin === 'key' ? undefined : at.findLast(key => typeof key === 'string');
    throw this.mistake(at, named ? `${named}: ${issue.message}` : issue.message);
  }

  #repeatedKey({type, children = []}: Node): Failure | undefined {
    const seen = new Set<unknown>();
    for (const child of children) {
      const key: unknown = child.children?.[0]?.value;
      if (type === 'object' && seen.has(key))
        return this.#failure(child.offset, `"${String(key)}" is given twice; keep one`);
      seen.add(key);
      const inside = this.#repeatedKey(child);
      if (inside) return inside;
    }
    return undefined;
  }

  #failure(offset: number, message: string): Failure {
    const lines = this.text.slice(0, offset).split(/\r\n?|\n/);
    return new Failure(`${this.path}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${message}`);
  }
}
