/** Reads the hunks of a unified diff. */

export interface HunkLine {
  sign: ' ' | '+' | '-';
  text: string;
  /** Its number on each side. On a side that lacks the line, it is the number of the next line that is there. */
  oldLine: number;
  newLine: number;
  /** It is the last of its file, and has no newline. */
  isUnended?: true;
}

export interface Hunk {
  /** What git found above it that looks like the start of a function. */
  heading: string;
  /** The number of its first line on each side, or of the next line on a side where it has none. */
  oldStart: number;
  newStart: number;
  lines: HunkLine[];
}

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@ ?(.*)/s;

/** Git numbers a side with no lines by the line before it. */
const startOf = (start: string | undefined, count: string | undefined): number =>
  Number(start) + Number(count === '0');

export function parseHunks(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  let [oldLine, newLine, lines] = [0, 0, [] as HunkLine[]];
  for (const line of diff.split('\n')) {
    const sign = line.charAt(0);
    if (sign === ' ' || sign === '+' || sign === '-') {
      lines.push({sign, text: line.slice(1), oldLine, newLine});
      if (sign !== '+') oldLine++;
      if (sign !== '-') newLine++;
    } else if (sign === '\\') Object.assign(lines.at(-1) ?? {}, {isUnended: true});
    else {
      const match = HEADER.exec(line);
      if (!match) continue;
      [oldLine, newLine, lines] = [startOf(match[1], match[2]), startOf(match[3], match[4]), []];
      hunks.push({heading: match[5] ?? '', oldStart: oldLine, newStart: newLine, lines});
    }
  }
  return hunks;
}

/** A file's lines, each with its newline if it has one. */
export const wholeLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const wholeLine = ({text, isUnended}: HunkLine): string => (isUnended ? text : `${text}\n`);

/** Writes some adjoining lines of a hunk as a hunk of their own. */
export function hunkText(lines: readonly HunkLine[]): string {
  const side = (start = 1, absent: HunkLine['sign']): string => {
    const count = lines.filter(({sign}) => sign !== absent).length;
    return `${start - Number(count === 0)},${count}`;
  };
  const header = `@@ -${side(lines[0]?.oldLine, '+')} +${side(lines[0]?.newLine, '-')} @@\n`;
  const body = lines.map(
    ({sign, text, isUnended}) => `${sign}${text}\n${isUnended ? '\\ No newline at end of file\n' : ''}`,
  );
  return header + body.join('');
}

/** The lines of the new file that some hunks show, each at its index. The others are missing. */
export function newSideOf(hunks: readonly Hunk[]): (string | undefined)[] {
  const side: (string | undefined)[] = [];
  for (const {lines} of hunks)
    for (const {sign, text, newLine} of lines) if (sign !== '-') side[newLine - 1] = text;
  return side;
}
