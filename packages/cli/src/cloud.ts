import { type Cloud, credentialFromEnvironment } from '@aks-berth/core';
import { type AccessFlags, accessFor } from './access.ts';
import { originRepository } from './git-remote.ts';

/** Azure as the environment describes it, for the specs at `path`. */
export async function cloudFor(path: string, flags: AccessFlags): Promise<Cloud> {
  const { env } = process;
  return {
    access: await accessFor(flags),
    credential: credentialFromEnvironment(env),
    endpoint: env.AZURE_RESOURCE_MANAGER_ENDPOINT || undefined,
    repository: env.GITHUB_REPOSITORY || (await originRepository(path)),
  };
}
