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
import {Failure, messageOf} from '../model/failure.js';
import {didYouMean} from '../model/nearest.js';

export type JsonPath = (string | number)[];

const MAX_FILE_BYTES = 1024 * 1024;

/** Undefined if there is no such file. */
export function readText(path: string): string | undefined {
  try {
    const stats = statSync(path, {throwIfNoEntry: false});
    if (!stats) return undefined;
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MAX_FILE_BYTES) throw new Error('it is larger than 1 MB');
    return new TextDecoder('utf-8', {fatal: true}).decode(readFileSync(path));
  } catch (error) {
    throw new Failure(`cannot read ${path}: ${messageOf(error)}`);
  }
}

/** An object that has only these keys. Any other is reported with the nearest of them. */
export function fields<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.StrictObjectSchema<Entries, (issue: v.StrictObjectIssue) => string> {
  return v.strictObject(entries, ({expected, input, received}) => {
    if (expected === 'never')
      return `unknown key ${received}${didYouMean(String(input), Object.keys(entries))}`;
    return expected === 'Object' ? `expected an object, not ${received}` : `${expected} is missing`;
  });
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
  return `expected ${TYPE_WORDS[expected ?? ''] ?? expected ?? 'something else'}, not ${received}`;
}

export class JsonFile {
  /** As much of the file as could be parsed; undefined if it is empty. */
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
    const words =
      error &&
      printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase();
    const hint =
      error && /^['‘“\p{L}]/u.test(text.slice(error.offset))
        ? '; names and text go in straight double quotes'
        : '';
    this.syntaxError = error
      ? this.#failure(error.offset, `${words ?? ''}${hint}`)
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
    const result = v.safeParse(schema, value, {abortEarly: true, message: describe});
    if (result.success) return result.output;
    const [issue] = result.issues;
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
