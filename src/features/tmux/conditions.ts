/** Decides those conditions of a tmux.conf that need nothing to be run. Undefined means that it cannot be told. */
import {hostname} from 'node:os';

/** Where a file asks for tmux's version, its lines for a recent one are taken. */
const VERSION = '3.5';
const MAX_CONDITION_LENGTH = 1000;

const isTrue = (value: string): boolean => value !== '' && value !== '0';

/** tmux compares text, and not numbers. */
const OPERATORS = new Map<string, (left: string, right: string) => boolean>([
  ['==', (left, right) => left === right],
  ['!=', (left, right) => left !== right],
  ['<', (left, right) => left < right],
  ['<=', (left, right) => left <= right],
  ['>', (left, right) => left > right],
  ['>=', (left, right) => left >= right],
  ['&&', (left, right) => isTrue(left) && isTrue(right)],
  ['||', (left, right) => isTrue(left) || isTrue(right)],
]);

function valueOf(format: string, variables: ReadonlyMap<string, string>): string | undefined {
  const [, operator = '', left = '', right = ''] = /^([^:]+):([^,]*),(.*)$/.exec(format) ?? [];
  const compare = OPERATORS.get(operator);
  if (compare) return compare(left, right) ? '1' : '0';
  if (format === 'version') return VERSION;
  if (format === 'host') return hostname();
  if (format === 'host_short') return hostname().split('.')[0];
  // tmux's own variables are in small letters, and any other that is not set is empty.
  return variables.get(format) ?? (/^[A-Z_][A-Z\d_]*$/.test(format) ? '' : undefined);
}

/** Decides the format of a `%if` or an `if-shell -F`, from the innermost `#{…}` outwards. */
export function decideFormat(format: string, variables: ReadonlyMap<string, string>): boolean | undefined {
  if (format.length > MAX_CONDITION_LENGTH) return undefined;
  let text = format;
  for (let inner; (inner = /#\{([^#{}]*)\}/.exec(text));) {
    const value = valueOf(inner[1] ?? '', variables);
    // Such a value would be read as part of the format around it.
    if (value === undefined || /[#{},]/.test(value)) return undefined;
    text = text.replace(inner[0], () => value);
  }
  return text.includes('#') ? undefined : isTrue(text);
}

/** Decides the two usual tests of `if-shell`: whether a file exists, and the version as vim-tmux-navigator asks for it. */
export function decideShellTest(test: string, exists: (path: string) => boolean): boolean | undefined {
  const [, , path] = /^(?:test|\[\[?) +-[efr] +("?)([~/][\w./@+-]*)\1(?: +\]\]?)?$/.exec(test.trim()) ?? [];
  if (path) return exists(path);
  const [, operator = '', version = ''] =
    /^\[ "\$\(echo "\$tmux_version ([<>]=?) ([\d.]+)" \| bc\)" = 1 \]$/.exec(test) ?? [];
  return OPERATORS.get(operator)?.(VERSION, version);
}
