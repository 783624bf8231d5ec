// The results as bars. Each panel has a linear scale of its own, from zero.
import type { Results } from './bench.ts';
import { figuresOf, seconds } from './table.ts';

const WIDTH = 760;
const LABEL_WIDTH = 230;
const LONGEST_BAR = 450;
const LINE = 26;
const MARGIN = 16;

const PANELS: Record<string, Record<string, string>> = {
  'Plan with no change': {
    'berth plan': 'plan.unchanged.berth',
    'kubectl diff (no Azure)': 'plan.unchanged.kubectl',
    'tofu plan -parallelism=50': 'plan.unchanged.tofu-50',
    'tofu plan': 'plan.unchanged.tofu',
  },
  "First apply at Azure's pace, to the last write": {
    'berth apply': 'first-apply.berth.last-write',
    'tofu apply -parallelism=50': 'first-apply.tofu-50.last-write',
    'tofu apply': 'first-apply.tofu.last-write',
  },
};

function bar(label: string, value: number, longest: number, y: number): string[] {
  const length = Math.round((value / longest) * LONGEST_BAR);
  const fill = label.startsWith('berth') ? '#0969da' : '#8c959f';
  return [
    `<text x="${LABEL_WIDTH - 10}" y="${y}" text-anchor="end">${label}</text>`,
    `<rect x="${LABEL_WIDTH}" y="${y - 14}" width="${length}" height="18" fill="${fill}"/>`,
    `<text x="${LABEL_WIDTH + length + 8}" y="${y}">${seconds(value)}</text>`,
  ];
}

export function chartOf(results: Results): string {
  const of = figuresOf(results);
  const shapes: string[] = [];
  let y = 0;
  for (const [title, bars] of Object.entries(PANELS)) {
    y += LINE + 10;
    shapes.push(`<text x="${MARGIN}" y="${y}" font-weight="bold">${title}: ${results.services} services</text>`);
    const values = Object.entries(bars).map(([label, figure]) => [label, of(`${figure}.seconds`)] as const);
    const longest = Math.max(...values.map(([, value]) => value));
    for (const [label, value] of values) shapes.push(...bar(label, value, longest, (y += LINE)));
  }
  const size = `width="${WIDTH}" height="${y + LINE}"`;
  const lines = [`<rect ${size} fill="#fff"/>`, ...shapes].map((shape) => `  ${shape}\n`);
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="14" fill="#1f2328">\n${lines.join('')}</svg>\n`;
}
