// The results as the tables of docs/performance.md, each figure judged against its target.
import { median, type Results } from './bench.ts';

type Line = [measure: string, berth: string, comparison: string, target: string, isMet: boolean];
type Figure = (name: string) => number;

export function figuresOf({ figures }: Results): Figure {
  return (name) => {
    const samples = figures[name];
    if (!samples) throw new Error(`The results lack ${name}. The page needs a run of all rows.`);
    return median(samples);
  };
}

export function seconds(value: number): string {
  return `${value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0)} s`;
}

function times(ratio: number): string {
  return `${ratio.toFixed(ratio < 2 ? 2 : 1)}×`;
}

function count(value: number): string {
  return value.toLocaleString('en');
}

/** A peer's time, and how many times Berth's that is. */
function beside(name: string, theirs: number, ours: number): string {
  return `${name} ${seconds(theirs)} (${times(theirs / ours)})`;
}

function besideTofu(usual: number, wide: number, ours: number): string {
  return `${beside('defaults', usual, ours)}; ${beside('`-parallelism=50`', wide, ours)}`;
}

function planLines(of: Figure, variant: string, title: string): Line[] {
  const time = (tool: string): number => of(`plan.${variant}.${tool}.seconds`);
  const [ours, diff, usual, wide] = [time('berth'), time('kubectl'), time('tofu'), time('tofu-50')];
  return [
    [title, seconds(ours), beside('`kubectl diff --server-side`', diff, ours), '4×', diff >= 4 * ours],
    [
      '',
      '',
      `\`tofu plan\`: ${besideTofu(usual, wide, ours)}`,
      '15× the better one',
      Math.min(usual, wide) >= 15 * ours,
    ],
  ];
}

function requestLine(of: Figure): Line {
  const most = (api: string): number => Math.max(of(`requests.changed.${api}`), of(`requests.unchanged.${api}`));
  return [
    'Requests of either plan',
    `${most('arm')} ARM, ${most('kubernetes')} Kubernetes`,
    `\`tofu plan\`: ${count(of('plan.unchanged.tofu.arm-requests'))} ARM`,
    'at most 25 each',
    most('arm') <= 25 && most('kubernetes') <= 25,
  ];
}

function idleLine(of: Figure): Line {
  const ours = of('idle-apply.berth.seconds');
  const [arm, own, other] = ['arm', 'lock-and-history', 'other'].map((kind) => of(`idle-apply.${kind}-writes`));
  const apply = beside('`kubectl apply --server-side`', of('idle-apply.kubectl.seconds'), ours);
  return [
    'Apply, no change',
    `${seconds(ours)}; writes: ${arm} ARM, ${own} lock and history, ${other} other`,
    `${apply}; ${beside('`helm upgrade`', of('idle-apply.helm.seconds'), ours)}`,
    'writes only the lock and the history',
    arm === 0 && other === 0,
  ];
}

function firstApplyLines(results: Results): Line[] {
  const of = figuresOf(results);
  const each = (figure: string): [number, number, number] => [
    of(`first-apply.berth.${figure}`),
    of(`first-apply.tofu.${figure}`),
    of(`first-apply.tofu-50.${figure}`),
  ];
  const [write, usualWrite, wideWrite] = each('last-write.seconds');
  const [ready, usualReady, wideReady] = each('ready.seconds');
  function throttled(tool: string): string {
    const failures = results.figures[`first-apply.${tool}.failed-after.seconds`] ?? [];
    const share = `${count(of(`first-apply.${tool}.throttled`))} of ${count(of(`first-apply.${tool}.arm-requests`))}`;
    return failures.length === 0
      ? share
      : `${share}, and ${failures.length} of ${results.repeats} applies failed and were run again`;
  }
  return [
    [
      'First apply: last write',
      seconds(write),
      `\`tofu apply\`: ${besideTofu(usualWrite, wideWrite, write)}`,
      '4× the defaults; sooner than both',
      usualWrite >= 4 * write && wideWrite > write,
    ],
    [
      'First apply: all pods Ready',
      seconds(ready),
      `\`tofu apply\`: ${besideTofu(usualReady, wideReady, ready)}`,
      'sooner than both',
      ready < Math.min(usualReady, wideReady),
    ],
    // An apply of Berth's that fails leaves no results.
    [
      'First apply: ARM requests throttled',
      throttled('berth'),
      `\`tofu apply\`: defaults ${throttled('tofu')}; \`-parallelism=50\` ${throttled('tofu-50')}`,
      'no failure',
      true,
    ],
  ];
}

function tenthLines(of: Figure, services: number): Line[] {
  const [built, chain] = [of('new-cluster.berth.seconds'), of('new-cluster.chain.seconds')];
  const [calls, moreCalls] = [of('run-command.small.calls'), of('run-command.large.calls')];
  const few = Math.ceil(services / 10);
  return [
    [
      `New cluster, ${few} services`,
      `${seconds(built)} (${times(built / chain)})`,
      `the longest chain: ${seconds(chain)}`,
      'at most 1.15×',
      built <= 1.15 * chain,
    ],
    [
      `First apply of ${few} services by \`run-command\``,
      `${calls} calls`,
      `${services} services: ${moreCalls} calls`,
      'at most 12',
      calls <= 12,
    ],
  ];
}

function thousandLine(results: Results): Line {
  const [title, target] = [`Plan, ${count(results.services * 10)} services`, 'at most 10×; under 500 MB'];
  const of = (name: string): number => figuresOf(results)(`thousand.${name}`);
  const [small, large, memory] = [of('small.seconds'), of('large.seconds'), of('large.megabytes')];
  const requests = `${of('large.arm-requests')} ARM and ${of('large.kubernetes-requests')} Kubernetes requests`;
  return [
    title,
    `${seconds(large)} (${times(large / small)}), ${memory.toFixed(0)} MB, ${requests}`,
    `${results.services} services: ${seconds(small)}, ${of('small.megabytes').toFixed(0)} MB`,
    target,
    large <= 10 * small && memory < 500,
  ];
}

function contactLine(of: Figure): Line {
  const contacted = of('fifty-clusters.contacted');
  return ['One changed service, 50 clusters', `${contacted} contacted`, '', 'only that one', contacted === 1];
}

function startUpLine(of: Figure, title: string, name: string, most: number): Line {
  const [ours, node] = [of(`start-up.${name}.seconds`), of('start-up.node.seconds')];
  const time = (value: number): string => `${(value * 1000).toFixed(0)} ms`;
  const comparison = `an empty Node process: ${time(node)}`;
  return [title, `${time(ours)} (${times(ours / node)})`, comparison, `at most ${most}×`, ours <= most * node];
}

export function tableOf(results: Results): string {
  const of = figuresOf(results);
  const lines = [
    ...planLines(of, 'unchanged', 'Plan, no change'),
    ...planLines(of, 'changed', 'Plan, one changed service'),
    requestLine(of),
    idleLine(of),
    ...firstApplyLines(results),
    ...tenthLines(of, results.services),
    thousandLine(results),
    contactLine(of),
    startUpLine(of, '`berth validate` of the template', 'validate', 4),
    startUpLine(of, 'The Action, up to its first request', 'action', 8),
  ];
  const rows = [
    ['Measure', 'Berth', 'Compared with', 'Target', 'Met'],
    ['---', '---', '---', '---', '---'],
    ...lines.map(([measure, berth, comparison, target, isMet]) => [
      measure,
      berth,
      comparison,
      target,
      isMet ? 'yes' : '**no**',
    ]),
  ];
  return rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function conditionsOf({ date, machine, repeats, minutes, loadAverage, versions }: Results): string {
  const { start, ...after } = loadAverage;
  const programs = Object.entries(versions).map((entry) => entry.join(' '));
  return [
    `Measured on ${date}, with \`--repeats ${repeats}\`, in ${minutes} minutes, on ${machine}.`,
    `The load average was ${start} at the start, and at most ${Math.max(...Object.values(after))} after a part of the run.`,
    `Programs: ${programs.join(', ')}.`,
  ].join('\n');
}
