import { attachLimit } from './attach-limit.ts';
import { azureNamesAreOurs } from './azure-names-are-ours.ts';
import { claimIsSettled } from './claim-is-settled.ts';
import { clusterIsFixed } from './cluster-is-fixed.ts';
import { clusterIsUsable } from './cluster-is-usable.ts';
import { copyIsCurrent } from './copy-is-current.ts';
import { diskIsThere } from './disk-is-there.ts';
import { dynamicDiskIsFixed } from './dynamic-disk-is-fixed.ts';
import { grantsAreMade } from './grants-are-made.ts';
import { grantsAreSeen } from './grants-are-seen.ts';
import { heldPodCanReturn } from './held-pod-can-return.ts';
import { jumpHostIsFixed } from './jump-host-is-fixed.ts';
import { keptDiskHasNodes } from './kept-disk-has-nodes.ts';
import { objectNamesAreOurs } from './object-names-are-ours.ts';
import { podCanBeHeld } from './pod-can-be-held.ts';
import { poolIsFixed } from './pool-is-fixed.ts';
import { premiumNeedsPremiumNodes } from './premium-needs-premium-nodes.ts';
import { recordsMatch } from './records-match.ts';
import { renameStartsEmpty } from './rename-starts-empty.ts';
import type { Rule } from './rule.ts';
import { secretIsNew } from './secret-is-new.ts';
import { sectorsFit } from './sectors-fit.ts';
import { sizeIsAFloor } from './size-is-a-floor.ts';
import { skuIsOffered } from './sku-is-offered.ts';
import { sourceIsFinished } from './source-is-finished.ts';
import { sourceIsQuiet } from './source-is-quiet.ts';
import { sourceIsShared } from './source-is-shared.ts';
import { sourceIsThere } from './source-is-there.ts';
import { subnetsHaveRoom } from './subnets-have-room.ts';
import { ultraNeedsUltraNodes } from './ultra-needs-ultra-nodes.ts';
import { versionIsReachable } from './version-is-reachable.ts';
import { volumeIsFixed } from './volume-is-fixed.ts';
import { volumeReachesDisk } from './volume-reaches-disk.ts';
import { withinQuota } from './within-quota.ts';
import { zoneHasNodes } from './zone-has-nodes.ts';
import { zoneMayBeEmpty } from './zone-may-be-empty.ts';

export const RULES: Rule[] = [
  azureNamesAreOurs,
  recordsMatch,
  clusterIsUsable,
  clusterIsFixed,
  poolIsFixed,
  jumpHostIsFixed,
  subnetsHaveRoom,
  versionIsReachable,
  skuIsOffered,
  withinQuota,
  grantsAreMade,
  grantsAreSeen,
  zoneMayBeEmpty,
  keptDiskHasNodes,
  objectNamesAreOurs,
  diskIsThere,
  volumeReachesDisk,
  volumeIsFixed,
  sourceIsThere,
  sourceIsShared,
  sourceIsFinished,
  sourceIsQuiet,
  copyIsCurrent,
  sectorsFit,
  dynamicDiskIsFixed,
  podCanBeHeld,
  heldPodCanReturn,
  ultraNeedsUltraNodes,
  zoneHasNodes,
  premiumNeedsPremiumNodes,
  attachLimit,
  sizeIsAFloor,
  renameStartsEmpty,
  secretIsNew,
  claimIsSettled,
];
