import { getDefaultLifetime, LIFETIME } from '../../kubernetes/token';
import { celString, flattenStrings, isCelApiAudience } from '../cel';
import { getSiblingPath, describeToken } from '../messages';
import { Rule } from '../rule';

export const tokenExtendedLifetime: Rule = {
  id: 'token-extended-lifetime',
  severity: 'error',
  summary: 'A hand-written expirationSeconds of 3607 gives an API token that is valid for a year',
  hasRepair: true,
  volume(volume, report, podSpec = {}) {
    for (const file of volume.files) {
      if (!file.token || file.token.trueSeconds === file.token.askedSeconds) continue;
      const seconds = getDefaultLifetime(podSpec);
      report({
        message: `${describeToken(file, volume)} requests ${LIFETIME.extended} s, for which the API server issues a token that is valid for a year`,
        fix: `set expirationSeconds to ${seconds}`,
        fieldPath: getSiblingPath(file, 'expirationSeconds'),
        repair: { type: 'setValue', value: seconds },
      });
    }
  },
  admission({ issuer }) {
    const isExtended = `token.expirationSeconds == ${LIFETIME.extended} && ${isCelApiAudience("token.?audience.orValue('')", issuer)}`;
    const message = celString`the token "${'token.path'}" in volume "${'volume.name'}" requests ${'string(token.expirationSeconds)'} s, for which the API server issues a token that is valid for a year`;
    return {
      violations: flattenStrings(`variables.volumes.map(volume, !volume.isInjected, volume.sources
        .map(source, has(source.serviceAccountToken), source.serviceAccountToken).map(token, ${isExtended}, ${message}))`),
      fix: `set expirationSeconds to ${LIFETIME.default}`,
    };
  },
};
