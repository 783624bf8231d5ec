import { parseWorkflowCommand, type WorkflowCommand } from './workflow-command.ts';

const HEADINGS = { error: 'Error', warning: 'Warning', notice: 'Notice' };
const SILENT = ['debug', 'endgroup', 'echo', 'save-state', 'add-matcher', 'remove-matcher'];
const DISABLED = ['set-env', 'add-path'];
const KNOWN = [...Object.keys(HEADINGS), ...SILENT, ...DISABLED, 'add-mask', 'group', 'set-output', 'stop-commands'];

const MOST_OF_A_LEVEL = 10;
const LONGEST_MESSAGE = 4096;

export interface Annotation {
  level: keyof typeof HEADINGS;
  message: string;
  title?: string;
  file?: string;
  line?: number;
  endLine?: number;
  col?: number;
  endColumn?: number;
}

/** Reads an action's output as the runner does, and keeps the log as GitHub's page shows it. */
export class JobLog {
  readonly lines: string[] = [];
  readonly annotations: Annotation[] = [];
  readonly outputs: Record<string, string> = {};
  /** Set when the runner fails the step whatever its exit code. */
  failed = false;
  readonly #secrets: string[] = [];
  readonly #onLine: (line: string) => void;
  #resumeToken: string | undefined;

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  read(line: string): void {
    const stopped = this.#resumeToken !== undefined;
    const command = parseWorkflowCommand(line, (name) => (stopped ? name === this.#resumeToken : KNOWN.includes(name)));
    if (!command) this.#show(line);
    else if (stopped) this.#resumeToken = undefined;
    else this.#obey(command);
  }

  addMask(secret: string): void {
    this.#secrets.push(...[secret, ...secret.split(/[\r\n]/)].map((part) => part.trim()).filter(Boolean));
    this.#secrets.sort((a, b) => b.length - a.length);
  }

  mask(text: string): string {
    return this.#secrets.reduce((masked, secret) => masked.replaceAll(secret, '***'), text);
  }

  annotate(level: Annotation['level'], message: string, properties: Record<string, string> = {}): void {
    this.#show(`${HEADINGS[level]}: ${message}`);
    if (this.annotations.filter((other) => other.level === level).length >= MOST_OF_A_LEVEL) return;
    const annotation: Annotation = { level, message: this.mask(message).slice(0, LONGEST_MESSAGE) };
    for (const key of ['title', 'file'] as const) if (properties[key]) annotation[key] = this.mask(properties[key]);
    for (const key of ['line', 'endLine', 'col', 'endColumn'] as const) {
      if (/^\d+$/.test(properties[key] ?? '')) annotation[key] = Number(properties[key]);
    }
    this.annotations.push(annotation);
  }

  fail(message: string): void {
    this.failed = true;
    this.annotate('error', message);
  }

  #obey({ name, properties, data }: WorkflowCommand): void {
    if (name === 'error' || name === 'warning' || name === 'notice') this.annotate(name, data, properties);
    else if (name === 'add-mask') this.addMask(data);
    else if (name === 'group') this.#show(data);
    else if (name === 'set-output' && properties.name) this.outputs[properties.name] = data;
    else if (name === 'stop-commands') this.#stopCommands(data.toLowerCase());
    else if (DISABLED.includes(name)) this.fail(`The \`${name}\` command is disabled.`);
  }

  #stopCommands(token: string): void {
    if (token === '' || token === 'pause-logging' || KNOWN.includes(token)) this.fail('Invalid stop-commands token.');
    else this.#resumeToken = token;
  }

  #show(text: string): void {
    for (const line of this.mask(text).split(/\r\n|\r|\n/)) {
      this.lines.push(line);
      this.#onLine(line);
    }
  }
}
