// A terminal's screen as SVG. The reader's font is unknown, so each word is placed at its own cell, and lines and
// blocks are drawn as shapes: as characters they would leave gaps between rows.
const CELL = {width: 8, height: 18, baseline: 13};
const MARGIN = 12;
const FONT = 'ui-monospace,Menlo,Consolas,DejaVu Sans Mono,monospace';
const BACKGROUND = '#16181d';
const FOREGROUND = '#d7dae0';
const PALETTE = [
  ...['#282c34', '#e06c75', '#98c379', '#e5c07b', '#61afef', '#c678dd', '#56b6c2', '#abb2bf'],
  ...['#6b7280', '#f08a92', '#b1d896', '#f0d29a', '#85c3f5', '#d89bea', '#7ccdd7', '#ffffff'],
];

/** The sides of its cell that each line character reaches: left, right, up and down. */
const ARMS = {
  '─': 'lr',
  '╌': 'lr',
  '│': 'ud',
  '┬': 'lrd',
  '┴': 'lru',
  '├': 'udr',
  '┤': 'udl',
  '┼': 'lrud',
  '╭': 'rd',
  '╮': 'ld',
  '╰': 'ru',
  '╯': 'lu',
};
/** The quarters of its cell that each block character fills, numbered in reading order. */
const QUARTERS = {
  '█': '0123',
  '▀': '01',
  '▄': '23',
  '▌': '02',
  '▐': '13',
  '▘': '0',
  '▝': '1',
  '▖': '2',
  '▗': '3',
  '▛': '012',
  '▜': '013',
  '▙': '023',
  '▟': '123',
};

const hex = channels => `#${channels.map(value => Math.round(value).toString(16).padStart(2, '0')).join('')}`;
const channelsOf = colour => colour.match(/\w\w/g).map(pair => parseInt(pair, 16));
const escape = text => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

function colourOf(value, isRgb) {
  if (isRgb) return hex([value >> 16, (value >> 8) & 255, value & 255]);
  if (value < 16) return PALETTE[value];
  if (value >= 232) return hex(Array(3).fill(8 + (value - 232) * 10));
  const levels = [36, 6, 1].map(unit => Math.floor((value - 16) / unit) % 6);
  return hex(levels.map(level => level && 55 + level * 40));
}

function read(cell) {
  let ink = cell.isFgDefault() ? FOREGROUND : colourOf(cell.getFgColor(), cell.isFgRGB());
  let paper = cell.isBgDefault() ? BACKGROUND : colourOf(cell.getBgColor(), cell.isBgRGB());
  if (cell.isInverse()) [ink, paper] = [paper, ink];
  if (cell.isDim()) ink = hex(channelsOf(ink).map((value, at) => value * 0.6 + channelsOf(paper)[at] * 0.4));
  return {text: cell.getChars() || ' ', ink, paper, bold: Boolean(cell.isBold())};
}

/** Groups neighbours that `belong` together, each group as its first cell with `x` and `length`. */
function runs(cells, belong) {
  const found = [];
  cells.forEach((cell, x) => {
    const last = found.at(-1);
    if (x > 0 && belong(cells[x - 1], cell))
      Object.assign(last, {length: last.length + 1, text: last.text + cell.text});
    else found.push({...cell, x, length: 1});
  });
  return found;
}

const rectangle = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;
const isLetter = ({text}) => /^[!-~]$/.test(text);
const sameRun = (a, b) =>
  a.ink === b.ink &&
  a.bold === b.bold &&
  ((isLetter(a) && isLetter(b)) || (a.text === b.text && ARMS[a.text] === 'lr'));

/** The outline of a run that is a line or a block, else undefined. */
function outline({text: [character], x, length}, top) {
  const {width, height} = CELL;
  const [left, across, down] = [x * width, width / 2, height / 2];
  if (character in QUARTERS)
    return [...QUARTERS[character]]
      .map(at => rectangle(left + (at % 2) * across, top + (at >> 1) * down, across, down))
      .join('');
  const arms = {
    l: rectangle(left, top + down, across + 1, 1),
    r: rectangle(left + across, top + down, length * width - across, 1),
    u: rectangle(left + across, top, 1, down),
    d: rectangle(left + across, top + down, 1, down),
  };
  return ARMS[character]?.replace(/./g, side => arms[side]);
}

export function toSvg(terminal, title) {
  const {cols, rows} = terminal.xterm;
  const [papers, shapes, words] = [new Map(), new Map(), []];
  const add = (paths, colour, path) => paths.set(colour, (paths.get(colour) ?? '') + path);
  for (let y = 0; y < rows; y++) {
    const top = y * CELL.height;
    const cells = Array.from({length: cols}, (_, x) => read(terminal.cell(x, y)));
    for (const {paper, x, length} of runs(cells, (a, b) => a.paper === b.paper))
      if (paper !== BACKGROUND)
        add(papers, paper, rectangle(x * CELL.width, top, length * CELL.width, CELL.height));
    for (const run of runs(cells, sameRun).filter(({text}) => text.trim())) {
      const {text, ink, bold, x, length} = run;
      const path = outline(run, top);
      const attributes = [
        `x="${x * CELL.width}" y="${top + CELL.baseline}"`,
        length > 1 && `textLength="${length * CELL.width}"`,
        ink !== FOREGROUND && `fill="${ink}"`,
        bold && 'font-weight="bold"',
      ];
      if (path) add(shapes, ink, path);
      else words.push(`<text ${attributes.filter(Boolean).join(' ')}>${escape(text)}</text>`);
    }
  }
  const [width, height] = [cols * CELL.width + 2 * MARGIN, rows * CELL.height + 2 * MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" stroke="none" role="img">`,
    `<title>${escape(title)}</title>`,
    `<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})" font-family="${FONT}" font-size="13.3" fill="${FOREGROUND}">`,
    ...[...papers, ...shapes].map(
      ([colour, path]) => `<path shape-rendering="crispEdges" fill="${colour}" d="${path}"/>`,
    ),
    ...words,
    '</g>\n</svg>\n',
  ].join('\n');
}
