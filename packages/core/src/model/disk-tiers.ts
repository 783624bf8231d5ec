// Azure's performance tiers. A disk gets the smallest tier that holds it.

export interface DiskTier {
  /** Such as `P10`. */
  name: string;
  /** The largest disk of this tier, and so of this price. */
  upToGiB: number;
  /** Without bursting. */
  iops: number;
}

/** IOPS of Premium SSD (P), Standard SSD (E) and Standard HDD (S), which has no tier below 32 GiB. */
const TIERS: { number: number; upToGiB: number; P: number; E: number; S?: number }[] = [
  { number: 1, upToGiB: 4, P: 120, E: 500 },
  { number: 2, upToGiB: 8, P: 120, E: 500 },
  { number: 3, upToGiB: 16, P: 120, E: 500 },
  { number: 4, upToGiB: 32, P: 120, E: 500, S: 500 },
  { number: 6, upToGiB: 64, P: 240, E: 500, S: 500 },
  { number: 10, upToGiB: 128, P: 500, E: 500, S: 500 },
  { number: 15, upToGiB: 256, P: 1100, E: 500, S: 500 },
  { number: 20, upToGiB: 512, P: 2300, E: 500, S: 500 },
  { number: 30, upToGiB: 1024, P: 5000, E: 500, S: 500 },
  { number: 40, upToGiB: 2048, P: 7500, E: 500, S: 500 },
  { number: 50, upToGiB: 4096, P: 7500, E: 500, S: 500 },
  { number: 60, upToGiB: 8192, P: 16_000, E: 2000, S: 1300 },
  { number: 70, upToGiB: 16_384, P: 18_000, E: 4000, S: 2000 },
  { number: 80, upToGiB: 32_767, P: 20_000, E: 6000, S: 2000 },
];

const LETTERS = new Map<string, 'P' | 'E' | 'S'>([
  ['premium_lrs', 'P'],
  ['premium_zrs', 'P'],
  ['standardssd_lrs', 'E'],
  ['standardssd_zrs', 'E'],
  ['standard_lrs', 'S'],
]);

/** Undefined for a SKU that has no tiers, and for a size that no disk has. */
export function diskTier(sku: string, sizeGiB: number): DiskTier | undefined {
  const letter = LETTERS.get(sku.toLowerCase());
  if (letter === undefined || sizeGiB <= 0) return undefined;
  for (const { number, upToGiB, [letter]: iops } of TIERS) {
    if (sizeGiB <= upToGiB && iops !== undefined) return { name: `${letter}${number}`, upToGiB, iops };
  }
  return undefined;
}
