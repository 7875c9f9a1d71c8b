import { CA, DUE, RotationFixture } from './fixture';
import { CaBundleTarget, DAY, HOUR } from '../../src/rotation/config';
import { ApiError } from '../../src/rotation/rotator/api';

const service = { name: 'webhook', namespace: 'shop' };
const createWebhooks = (caBundle?: string) => ({ webhooks: ['a', 'b'].map((name) => ({ name, clientConfig: { service, caBundle } })) });

describe.each<[CaBundleTarget['kind'], (caBundle?: string) => object]>([
  ['ValidatingWebhookConfiguration', createWebhooks],
  ['MutatingWebhookConfiguration', createWebhooks],
  ['APIService', (caBundle) => ({ spec: { service, caBundle } })],
  ['CustomResourceDefinition', (caBundle) => ({ spec: { conversion: { strategy: 'Webhook', webhook: { clientConfig: { service, caBundle } } } } })],
])('a %s', (kind, createTarget) => {
  async function createFixture(): Promise<RotationFixture> {
    const fixture = new RotationFixture({ ...CA, namespace: 'shop', caBundleTargets: [{ kind, name: 'target' }] });
    fixture.cluster.patch(kind, 'target', createTarget());
    expect((await fixture.run()).problems).toEqual([]);
    return fixture;
  }

  test('has the bundle of each step, and is written only when that changes', async () => {
    const fixture = await createFixture();
    const written = [];
    for (const time of [DUE - HOUR, DUE, DUE + HOUR, DUE + 2 * DAY]) {
      written.push((await fixture.runAt(time)).writes.includes('target'));
      expect(fixture.cluster.get(kind, 'target')).toMatchObject(createTarget(fixture.getSecret('shop-trust').data['ca.crt']));
    }
    expect(written).toEqual([false, true, false, true]);
  });

  test('that cannot be written blocks the switch', async () => {
    const fixture = await createFixture();
    for (const time of [DUE, DUE + DAY]) {
      await fixture.runAt(time, { intercept: (serve, verb, ref) => verb === 'merge' && ref.kind === kind ? Promise.reject(new ApiError(verb, ref, 422)) : serve() });
    }
    expect(fixture.status).toMatchObject({ phase: 'Preparing', nextStep: `wait for ${kind} "target"`, reason: 'ApiError' });
    await fixture.run();
    expect(fixture.state).toMatchObject({ step: 'trusted', deliveredAt: fixture.now + 1 });
  });

  test('that does not exist blocks the switch, and is named', async () => {
    const fixture = await createFixture();
    fixture.cluster.delete(kind, 'target');
    await fixture.runAt(DUE);
    expect((await fixture.runAfter(HOUR)).problems).toEqual([expect.stringContaining(`is blocked by ${kind} "target"; it does not exist`)]);
    expect(fixture.status.reason).toBe('DeliveryBlocked');
  });
});
