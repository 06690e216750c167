/** The questions put to macOS's ps, lsof and sysctl, and how their answers read. Pure. */
import {invocationFrom, stringsIn} from './invocation.js';
import type {Invocation, ProcessInfo} from './platform.js';

export const PS_COLUMNS = ['-ww', '-o', 'pid=,ppid=,pgid=,tpgid=,state=,lstart=,command='];

export function parsePs(output: string): ProcessInfo[] {
  return output.split('\n').flatMap(line => {
    const words = line.trim().split(/\s+/);
    const [pid = 0, parent = 0, group = 0, foreground = 0] = words.map(Number);
    const startedAt = Date.parse(`${words.slice(5, 10).join(' ')} UTC`);
    return pid > 0 && !words[4]?.startsWith('Z')
      ? {pid, parent, group, foreground, startedAt, argv: words.slice(10)}
      : [];
  });
}

const ESCAPES: Record<string, string> = {b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', '\\': '\\'};

/**
 * What the folder in `lsof -Fn` may be called, the likelier first. lsof spells out each byte that is not printable
 * ASCII, and not every version escapes a backslash, so a name may also be meant as it stands.
 */
export function parseFolderNames(output: Buffer): string[] {
  const printed = /^n(\/.*)$/m.exec(output.toString('latin1'))?.[1];
  if (printed === undefined) return [];
  const unescaped = printed.replace(
    /\\(x[0-9a-f]{2}|[bfnrt\\])/g,
    (_, code: string) => ESCAPES[code] ?? String.fromCharCode(parseInt(code.slice(1), 16)),
  );
  return [unescaped, printed].map(name => Buffer.from(name, 'latin1').toString());
}

/** The first process in `lsof -Fpa` that has the file open for writing. */
export function parseWriter(output: string): number | undefined {
  const writer = output.split(/^p/m).find(fields => /^a[uw]$/m.test(fields));
  return writer === undefined ? undefined : parseInt(writer, 10);
}

/**
 * Prints the sysctl KERN_PROCARGS2 of a pid, which neither Node nor sysctl(8) can ask for. System call 202 is sysctl;
 * 1, 8 names the size that arguments may have, and 1, 49 the arguments.
 */
export const PROCARGS_SCRIPT = String.raw`
sub ask {
  my ($room, @name) = @_;
  my ($name, $value, $size) = (pack('i*', @name), "\0" x $room, pack('Q', $room));
  syscall(202, $name, scalar(@name), $value, $size, 0, 0) == 0 or exit 1;
  return substr($value, 0, unpack('Q', $size));
}
print ask(unpack('i', ask(4, 1, 8)), 1, 49, $ARGV[0]);
`;

const COUNT_BYTES = 4;
const ALIGNMENT = 8;
/** Strings for the loader follow the variables, with nothing between them if those happen to end aligned. */
const AFTER_VARIABLES = /^$|^(pfz|stack_guard|malloc_entropy|ptr_munge|main_stack|executable_file)=/;

/**
 * The answer is the number of arguments, the program's padded path, the arguments, and then the variables. Those are
 * left out for Apple's own programs, such as /bin/sh.
 */
export function parseProcargs(answer: Buffer): Invocation {
  const pathEnd = answer.indexOf(0, COUNT_BYTES);
  const start = COUNT_BYTES + Math.ceil((pathEnd + 1 - COUNT_BYTES) / ALIGNMENT) * ALIGNMENT;
  if (pathEnd < 0 || answer.subarray(pathEnd, start).some(Boolean)) return {};
  let end = start;
  for (let left = answer.readInt32LE(); left > 0; left--) {
    end = answer.indexOf(0, end) + 1;
    if (end === 0) return {};
  }
  let variablesAt = end;
  while (answer[variablesAt] === 0) variablesAt++;
  const rest = stringsIn(answer.subarray(variablesAt));
  const count = [...rest, ''].findIndex(text => AFTER_VARIABLES.test(text));
  const invocation = invocationFrom(answer.subarray(start, end), rest.slice(0, count));
  // A title leaves more NULs than there were arguments.
  return invocation.erasedBytes ? {...invocation, erasedBytes: variablesAt - start} : invocation;
}
