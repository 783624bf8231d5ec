import { timestamp } from '../values.ts';
import { git } from './git.ts';
import type { Repository } from './repository.ts';

export interface Commit {
  sha: string;
  tree: string;
  parents: string[];
  author: { name: string; email: string; date: string };
  message: string;
}

export interface ChangedFile {
  filename: string;
  previous_filename?: string;
  status: string;
  sha: string;
  additions: number;
  deletions: number;
  changes: number;
  patch?: string;
}

const STATUSES: Record<string, string> = { A: 'added', D: 'removed', R: 'renamed' };

/** The commit that a branch or a SHA names, if any. */
export async function findCommit(repository: Repository, name: string): Promise<string | undefined> {
  // Git's revision syntax (main~1, :/text) and its options mean nothing to GitHub's API.
  if (!/^\w[\w./-]*$/.test(name) || name.includes('..')) return undefined;
  const answer = await git(repository.path, ['cat-file', '--batch-check'], { input: `${name}^{commit}\n` });
  return /^(\w+) commit /.exec(answer)?.[1];
}

export async function findRef(repository: Repository, ref: string): Promise<string | undefined> {
  const refs = await git(repository.path, ['for-each-ref', '--format=%(refname) %(objectname)']);
  return refs
    .split('\n')
    .find((line) => line.split(' ')[0] === ref)
    ?.split(' ')[1];
}

export async function readCommit(repository: Repository, sha: string): Promise<Commit> {
  return parseCommit(await git(repository.path, ['log', '-1', COMMIT_FORMAT, sha]));
}

/** What `head` has and `base` lacks, oldest first. */
export async function commitsBetween(repository: Repository, base: string, head: string): Promise<Commit[]> {
  const log = await git(repository.path, ['log', '-z', '--reverse', '--date-order', COMMIT_FORMAT, `${base}..${head}`]);
  return log.split('\0').filter(Boolean).map(parseCommit);
}

/** A commit and all before it, newest first. */
export async function ancestry(repository: Repository, sha: string): Promise<Commit[]> {
  const log = await git(repository.path, ['log', '-z', '--date-order', COMMIT_FORMAT, sha]);
  return log.split('\0').filter(Boolean).map(parseCommit);
}

export function mergeBase(repository: Repository, base: string, head: string): Promise<string> {
  return git(repository.path, ['merge-base', base, head]);
}

/** What `head` changed since it left `base`. */
export async function changedFiles(repository: Repository, base: string, head: string): Promise<ChangedFile[]> {
  const diff = ['diff', '--find-renames', '--no-abbrev', `${base}...${head}`];
  const fields = (await git(repository.path, [...diff, '--raw', '-z'])).split('\0').slice(0, -1);
  const patches = `\n${await git(repository.path, diff)}`.split('\ndiff --git ').slice(1);
  return patches.map((text) => {
    const [, , before = '', after = '', letter = ''] = (fields.shift() ?? '').split(' ');
    const status = STATUSES[letter.charAt(0)] ?? 'modified';
    const previous_filename = status === 'renamed' ? fields.shift() : undefined;
    const patch = text.includes('\n@@') ? text.slice(text.indexOf('\n@@') + 1) : undefined;
    const additions = patch?.match(/\n\+/g)?.length ?? 0;
    const deletions = patch?.match(/\n-/g)?.length ?? 0;
    const sha = status === 'removed' ? before : after;
    const counts = { additions, deletions, changes: additions + deletions };
    return { sha, filename: fields.shift() ?? '', previous_filename, status, ...counts, patch };
  });
}

export async function readFileAt(
  repository: Repository,
  commit: string,
  path: string,
): Promise<{ sha: string; text: string } | undefined> {
  const entries = (await git(repository.path, ['ls-tree', '-r', '-z', commit])).split('\0');
  const sha = entries.find((entry) => entry.slice(entry.indexOf('\t') + 1) === path)?.split(/\s/)[2];
  return sha ? { sha, text: await git(repository.path, ['cat-file', 'blob', sha], { raw: true }) } : undefined;
}

const COMMIT_FORMAT = '--format=%H%n%T%n%P%n%an%n%ae%n%at%n%B';

function parseCommit(text: string): Commit {
  const [sha = '', tree = '', parents = '', name = '', email = '', seconds, ...message] = text.split('\n');
  return {
    sha,
    tree,
    parents: parents.split(' ').filter(Boolean),
    author: { name, email, date: timestamp(new Date(Number(seconds) * 1000)) },
    message: message.join('\n').trimEnd(),
  };
}
