import { PredictedContainer } from './containers';
import { PredictedPod } from './pod';
import { PredictedFile } from './volumes';
import { readString } from '../common/values';
import { GKE_METADATA_SERVER } from '../kubernetes/credential-precedence';
import { GOOGLE_KEYS } from '../kubernetes/identity-keys';
import { findRelyingPartyByAudience, RelyingParty } from '../kubernetes/vendors';

/** The relying parties for which `container` has an identity, through its own variables, a webhook or GKE's metadata server. */
export function listIdentities(pod: PredictedPod, container: PredictedContainer): RelyingParty[] {
  const relyingParties = container.readers.flatMap(({ relyingParty }) => relyingParty ?? []);
  if (readString(pod.serviceAccount?.annotations[GOOGLE_KEYS.gkeServiceAccount])) relyingParties.push(GKE_METADATA_SERVER);
  return [...new Set(relyingParties)];
}

/** Whether the pod's own spec has a token or a token variable for `relyingParty`, so that it needs no webhook. */
export function hasExplicitIdentity({ containers, volumes }: PredictedPod, relyingParty: RelyingParty): boolean {
  const hasToken = ({ token }: PredictedFile): boolean => token !== undefined && findRelyingPartyByAudience(token.audience) === relyingParty;
  return containers.some(({ readers }) => readers.some((reader) => reader.relyingParty === relyingParty && !reader.addedBy))
    || volumes.some(({ addedBy, files }) => !addedBy && files.some(hasToken));
}
