// Output in which a lost or repeated line shows.

/** `count LABEL BURST` prints `LABEL N;` for ever, with a pause after each burst of lines. */
export const COUNT = `#!/bin/sh
i=0; while :; do i=$((i+1)); echo "$1 $i;"; [ $((i % $2)) = 0 ] && sleep 0.05; done`;

export const numbersIn = (text, label) =>
  Array.from(text.matchAll(new RegExp(`\\b${label} (\\d+);`, 'g')), ([, number]) => Number(number));

/** Checks that a pane's history has at least `owed` of a counter's lines, and returns how many it has. */
export function checkCount(t, text, label, owed) {
  const numbers = numbersIn(text, label);
  t.is(
    numbers.findIndex((number, at) => number !== at + 1),
    -1,
    `${label} is in order, each line once`,
  );
  t.true(numbers.length >= owed, `${label} has ${numbers.length} of ${owed} lines`);
  return numbers.length;
}
