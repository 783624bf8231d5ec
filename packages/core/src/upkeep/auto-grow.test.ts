import { expect, test } from 'vitest';
import { planOf, running, serviceYaml, specsOf } from '../plan/live.fixture.ts';
import { planGrowth } from './auto-grow.ts';

const storageProfiles = { v2: { sku: 'PremiumV2_LRS' } };

function outcome(volume, { free = 0.1, cluster = {}, capacityBytes = 1000, edit = (claim, _disk) => claim } = {}) {
  const specs = specsOf({ storageProfiles, ...cluster }, serviceYaml('a/db', {}, volume));
  const plan = planOf(
    specs,
    running(specs, ({ objects, disks }) => edit(objects.all('PersistentVolumeClaim')[0], disks[0])),
  );
  const [{ service, disks }] = plan.layout.services;
  const { task, problem } = planGrowth(plan, service, disks[0], {
    capacityBytes,
    availableBytes: 1000 * free,
    usedBytes: 1000 * (1 - free),
    time: '',
  });
  return task?.change.fields[0].to ?? problem?.code;
}

const grows = (size, limit, rest = {}) => ({ size, autoGrow: { limit }, ...rest });

test.each([
  ['enough is free', grows('64Gi', '1Ti'), { free: 0.25 }, undefined],
  ['up to the size that is billed anyway', grows('64Gi', '1Ti'), {}, '128Gi'],
  ['by its share, where there are no tiers', grows('64Gi', '1Ti', { profile: 'v2' }), {}, '80Gi'],
  ['never past the limit', grows('64Gi', '100Gi'), {}, '100Gi'],
  ['at the limit', grows('64Gi', '64Gi'), {}, 'auto-grow-at-limit'],
  ['only as far as it can while attached', grows('2Ti', '8Ti'), {}, '4095Gi'],
  ['and no further', grows('4095Gi', '8Ti'), {}, 'auto-grow-at-limit'],
  ['not under GitOps', grows('64Gi', '1Ti'), { cluster: { delivery: 'gitops' } }, 'auto-grow-blocked'],
  [
    'not for the reading that it last grew for',
    grows('64Gi', '1Ti'),
    { edit: ({ metadata }) => (metadata.annotations['berth/grown-from'] = '1000') },
    undefined,
  ],
  [
    'not while a growth is pending',
    grows('64Gi', '1Ti'),
    { edit: ({ status }) => (status.capacity.storage = '32Gi') },
    undefined,
  ],
  [
    'from the size of a copy, whose claim asks for less',
    grows('8Gi', '1Ti'),
    { edit: ({ status }, disk) => ([status.capacity.storage, disk.diskSizeGB] = ['64Gi', 64]) },
    '128Gi',
  ],
  [
    'only onto a disk that someone has grown, if its file system has not followed',
    grows('8Gi', '1Ti'),
    { capacityBytes: 7.9 * 2 ** 30, edit: (_, disk) => (disk.diskSizeGB = 64) },
    '64Gi',
  ],
  [
    'beyond that disk, if it has',
    grows('8Gi', '1Ti'),
    { capacityBytes: 63 * 2 ** 30, edit: (_, disk) => (disk.diskSizeGB = 64) },
    '128Gi',
  ],
])('%s', (_, volume, options, expected) => {
  expect(outcome(volume, options)).toBe(expected);
});
