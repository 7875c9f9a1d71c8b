import { getGracePeriod, LIFETIME, getLifetimeForGracePeriod, getSecondsLeftAtRenewal } from '../../kubernetes/token';
import { getSiblingPath, describeToken } from '../messages';
import { Rule } from '../rule';

export const tokenExpiresInShutdown: Rule = {
  id: 'token-expires-in-shutdown',
  severity: 'warning',
  summary: "A token can expire within the pod's grace period",
  pod(pod, report) {
    const graceSeconds = getGracePeriod(pod.workload.spec);
    for (const volume of pod.volumes) {
      for (const file of volume.addedBy ? [] : volume.files) {
        if (!file.token || file.token.askedSeconds < LIFETIME.minimum || getSecondsLeftAtRenewal(file.token) >= graceSeconds) continue;
        const requiredSeconds = getLifetimeForGracePeriod(graceSeconds);
        report({
          message: `${describeToken(file, volume)} is not renewed once the pod is terminating, when it may have ${getSecondsLeftAtRenewal(file.token)} s left of the ${graceSeconds} s that the pod may take to stop`,
          fix: requiredSeconds <= LIFETIME.day
            ? `set expirationSeconds to ${requiredSeconds} or more, or shorten terminationGracePeriodSeconds`
            : 'shorten terminationGracePeriodSeconds to a fifth of expirationSeconds, or have the program finish its authenticated work first',
          fieldPath: getSiblingPath(file, 'expirationSeconds'),
        });
      }
    }
  },
};
