/** A tool call's input, for a person to read. It is a JSON object, which may have been cut short, or else plain text. */
const GIST_LENGTH = 300;

/** The start of its values, on one line. */
export function gistOf(input: string, cwd: string): string {
  const start = input.slice(0, GIST_LENGTH);
  const values = start.startsWith('{"')
    ? start
        .replace(/(?:^\{|"?,)"\w+":"?|"?\}$/g, ' ')
        .replace(/\\(["\\nrt])/g, (_, escaped: string) => ('nrt'.includes(escaped) ? ' ' : escaped))
    : start;
  return ` ${values}`.replaceAll(` ${cwd}/`, ' ').trim();
}

/** Each argument by name, with its own line breaks. */
export function argumentsOf(input: string): string {
  if (!input.startsWith('{"')) return input;
  try {
    return Object.entries(JSON.parse(input) as Record<string, unknown>)
      .map(([name, value]) => {
        const text = typeof value === 'string' ? value : JSON.stringify(value);
        return text.includes('\n') ? `${name}:\n${text.replace(/^/gm, '  ')}` : `${name}: ${text}`;
      })
      .join('\n');
  } catch {
    return input;
  }
}
