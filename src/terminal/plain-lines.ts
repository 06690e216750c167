/** Finds the lines of a flood that need no emulator: printable ASCII that fits a row, and then a return and a line feed. */

const [LINE_FEED, RETURN] = [0x0a, 0x0d];

/** Where each of the plain lines that follow one another from `start` ends, after its line feed. */
export function plainLineEnds(data: Uint8Array, start: number, cols: number): number[] {
  const ends: number[] = [];
  for (let [at, lineStart] = [start, start]; at < data.length; at++) {
    const byte = data[at] ?? 0;
    if (byte >= 0x20 && byte < 0x7f) continue;
    if (byte !== RETURN || data[at + 1] !== LINE_FEED || at - lineStart > cols) break;
    ends.push((lineStart = ++at + 1));
  }
  return ends;
}
