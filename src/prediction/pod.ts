import { PredictedContainer } from './containers';
import { PredictedVolume, VolumeContext } from './volumes';
import { FieldPath } from '../common/values';
import { ClusterSettings, PlatformName } from '../kubernetes/cluster';
import { ReferencedObject } from '../kubernetes/referenced-objects';
import { RelyingParty, TokenLayout } from '../kubernetes/vendors';
import { Workload } from '../kubernetes/workload';

/** A pod as it will run: after admission and the clouds' webhooks, with the files that the kubelet will write. */
export interface PredictedPod {
  readonly workload: Workload;
  /** The pod spec's path in its object. */
  readonly fieldPath: FieldPath;
  readonly cluster: ClusterSettings;
  readonly platform: PlatformName;
  readonly serviceAccountName: string;
  /** Absent when it is not in the input. */
  readonly serviceAccount?: ReferencedObject;
  readonly volumeContext: VolumeContext;
  readonly volumes: PredictedVolume[];
  readonly containers: readonly PredictedContainer[];
  readonly webhooks: Webhook[];
  /** That of the workload. */
  readonly uncertaintyReason?: string;
}

/** An annotation that asks a webhook for a lifetime. */
export interface RequestedExpiration {
  readonly key: string;
  readonly text: string;
  /** Absent when the text is not a whole number. */
  readonly seconds?: number;
  readonly isOnServiceAccount: boolean;
}

/** A cloud's webhook that will act on the pod. */
export interface Webhook {
  readonly name: string;
  readonly relyingParty: RelyingParty;
  readonly layout: TokenLayout;
  /** The containers that it changes. */
  readonly containers: readonly PredictedContainer[];
  /** A volume of the pod that it uses instead of adding one. */
  readonly reusedVolume?: PredictedVolume;
  /** If a container sets any of these variables, the webhook sets none of them. */
  readonly groupedVariables: readonly string[];
  /** Set where only some versions of the webhook use `layout`. */
  readonly uncertaintyReason?: string;
  /** The annotation that it reads first. */
  readonly requestedExpiration?: RequestedExpiration;
  readonly fieldPath: FieldPath;
}
