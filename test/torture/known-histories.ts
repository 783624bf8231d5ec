// Short histories that once broke a promise. Every form plays them, beside the first random ones.
import type { Edit, History, Step } from './history-steps.ts';
import type { Setting } from './modes.ts';

const merge = (...edits: Edit[]): Step => ({ edits });
const scale = (replicas: number): Edit => ({ type: 'scale', replicas });
const REMOVE: Edit = { type: 'toggle', part: 'present' };
const DECLARE = REMOVE;
const RETAIN: Edit = { type: 'toggle', part: 'retained' };
const RESTORE: Edit = { type: 'restore', replica: 0, isNameUsed: true };
const RENAME: Edit = { type: 'rename', name: 'second' };
const DISPOSABLE = { profile: 'own', retained: false } as const;

export const KNOWN_HISTORIES: Partial<Record<Setting, History[]>> = {
  plain: [
    { flavour: 'static', start: {}, steps: [merge(RESTORE), merge(RENAME)] },
    { flavour: 'static', start: {}, steps: [merge(RESTORE), merge(RESTORE)] },
    { flavour: 'static', start: DISPOSABLE, steps: [merge(RESTORE), merge(scale(0)), merge(scale(1))] },
    { flavour: 'static', start: DISPOSABLE, steps: [merge(RETAIN, REMOVE)] },
    { flavour: 'static', start: {}, steps: [merge({ type: 'clone' }, { type: 'resize', sizeGiB: 32 })] },
    {
      flavour: 'static',
      start: {},
      steps: [
        { meddling: 'delete Secret', edits: [] },
        { meddling: 'copy Service', edits: [] },
      ],
    },
    { flavour: 'Volume', start: {}, steps: [{ meddling: 'copy volume', edits: [REMOVE] }] },
    {
      flavour: 'dynamic',
      start: { profile: 'own' },
      steps: [merge(REMOVE), merge({ type: 'toggle', part: 'xfs' }, DECLARE)],
    },
    { flavour: 'dynamic Volume', start: { replicas: 2 }, steps: [{ meddling: 'delete claim', edits: [RENAME] }] },
    { flavour: 'dynamic Volume', start: {}, steps: [{ meddling: 'delete claim', edits: [{ type: 'import' }] }] },
    // The second one's profile keeps the first one's disks, until it is reverted.
    {
      flavour: 'static',
      start: { ...DISPOSABLE, replicas: 2 },
      steps: [{ ...merge(REMOVE), crash: { write: 1, answerLost: false } }, merge()],
    },
    { flavour: 'static', start: { retained: false }, steps: [merge(RETAIN), merge({ type: 'revert' })] },
  ],
  GitOps: [
    { flavour: 'dynamic Volume', start: DISPOSABLE, steps: [{ ...merge(REMOVE), isLate: true }, merge(DECLARE)] },
    { flavour: 'dynamic', start: {}, steps: [{ meddling: 'delete claim', edits: [] }] },
    { flavour: 'dynamic', start: DISPOSABLE, steps: [merge(RETAIN), merge(REMOVE)] },
    { flavour: 'dynamic', start: { replicas: 2 }, steps: [merge(scale(1)), merge(scale(2))] },
    { flavour: 'dynamic', start: {}, steps: [{ ...merge(REMOVE), isLate: true }, merge(DECLARE)] },
    { flavour: 'dynamic', start: { profile: 'streaming' }, steps: [merge(REMOVE)] },
    { flavour: 'static', start: { profile: 'streaming' }, steps: [merge(REMOVE)] },
    { flavour: 'static', start: {}, steps: [merge(RENAME)] },
    {
      flavour: 'static',
      start: DISPOSABLE,
      steps: [
        { ...merge(scale(2)), isLate: true },
        { ...merge(scale(1)), crash: { write: 1, answerLost: true } },
        merge(scale(2)),
      ],
    },
    {
      flavour: 'static',
      start: {},
      steps: [
        merge(REMOVE),
        { ...merge(DECLARE), isLate: true },
        merge({ type: 'profile', profile: 'zone-redundant' }),
      ],
    },
  ],
};
