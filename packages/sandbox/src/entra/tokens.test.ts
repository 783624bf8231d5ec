import { errors } from 'jose';
import { expect, onTestFinished, test, vi } from 'vitest';
import { aksServerApplication, armAudiences, Tokens } from './tokens.ts';

test('a token that was accepted is still refused for another audience, and once it has expired', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const tokens = new Tokens('tenant', { tokenSeconds: 60 });
  const application = { objectId: 'me', clientId: 'app', groups: [], secret: undefined, federatedSubjects: [] };
  const token = await tokens.issue(application, aksServerApplication);

  await expect(tokens.verify(token, [aksServerApplication])).resolves.toEqual({ objectId: 'me', groups: [] });
  await expect(tokens.verify(token, armAudiences)).rejects.toThrow(errors.JWTClaimValidationFailed);
  vi.setSystemTime(Date.now() + 60_000);
  await expect(tokens.verify(token, [aksServerApplication])).rejects.toThrow(errors.JWTExpired);
});
