import { readRevision } from '../repository/revision.ts';
import type { OpenRequest } from './branches.ts';
import type { RepositoryState } from './verdict.ts';

export const MEMBER = { ref: 'user:default/a', ownership: ['user:default/a', 'group:default/payments'] };
export const STRANGER = { ref: 'user:default/b', ownership: ['user:default/b'] };

const CLUSTER = `apiVersion: berth/v1
kind: Cluster
metadata: { name: prod }
spec:
  subscription: 11111111-2222-3333-4444-555555555555
  location: westeurope
  storageProfiles:
    fast: { sku: PremiumV2_LRS, iops: 8000 }
  namespaces:
    orders: { owner: Payments }
    shared: { profiles: [database] }
  limits: { volumeSize: 1Ti, monthlyCostPerService: 200 }
`;

export function repository(files: Record<string, string> = {}, open: OpenRequest[] = []): RepositoryState {
  return { revision: readRevision(new Map(Object.entries({ 'prod/cluster.yaml': CLUSTER, ...files }))), open };
}
