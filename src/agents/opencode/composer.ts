/** Reads the row at the foot of OpenCode's composer, as in "Plan auto · Sonnet Anthropic". Pure. */

export interface Composer {
  agent: string;
  /** OpenCode approves tool calls without asking. */
  auto: boolean;
}

const BUILT_IN = ['build', 'plan'];

/** The composer gives each word of an agent's name a capital. */
export const isSameName = (a: string | null | undefined, b: string): boolean =>
  a?.toLowerCase() === b.toLowerCase();

/**
 * The rows of the last box on the screen, without its bar. A question takes the composer's place and has a bar
 * too, but no lower edge, so nothing that the model or a tool prints is the last box.
 */
function lastBox(screen: string): string[] {
  const rows = screen.split('\n');
  const end = rows.findLastIndex(row => row.includes('┃'));
  const [bar, margin = ''] = /^( *)┃/.exec(rows[end] ?? '') ?? [];
  if (bar === undefined) return [];
  // A theme with no background draws no edge, and then only the last row is sure to be the composer's own.
  const start = rows[end + 1]?.startsWith(`${margin}╹▀`)
    ? rows.findLastIndex((row, at) => at < end && !row.startsWith(bar)) + 1
    : end;
  return rows.slice(start, end + 1).map(row => row.slice(bar.length));
}

/** Version 1 wraps each part of a row that does not fit within a column of its own, and may clip it. */
function unwrap(rows: string[], width: number, names: readonly string[]): Composer | undefined {
  const column = (from: number, to: number): string => rows.map(row => row.slice(from, to).trim()).join('');
  for (let split = width; split > 0; split--) {
    const agent = names.find(name => isSameName(name.replaceAll(' ', ''), column(0, split)));
    const rest = column(split, width);
    if (agent !== undefined && (rest === '' || rest === 'auto')) return {agent, auto: rest === 'auto'};
  }
  return undefined;
}

/** `known` is the OpenCode agent that was last in use, spelled as its name really is. */
export function readComposer(screen: string, known: string | undefined): Composer | undefined {
  const box = lastBox(screen);
  const first = box.findLastIndex(row => row.includes('·'));
  const rows = box.slice(first);
  const [row = ''] = rows;
  if (first < 0 || !/^ {2}\S/.test(row)) return undefined;
  const named = unwrap(rows, row.indexOf('·'), known === undefined ? BUILT_IN : [known, ...BUILT_IN]);
  const [, other, auto] = (rows.length === 1 && /^ {2}(\S+(?: \S+)*?)( auto)? · /.exec(row)) || [];
  return named ?? (other === undefined ? undefined : {agent: other.toLowerCase(), auto: auto !== undefined});
}
