import { Duration } from 'cdk8s';
import { ISecret } from 'cdk8s-plus-28';

/** The kind of key that the rotator generates. */
export enum KeyAlgorithm {
  /** ECDSA on P-256, or ES256. */
  ECDSA_P256 = 'ECDSA_P256',
  /** ECDSA on P-384, or ES384. */
  ECDSA_P384 = 'ECDSA_P384',
  /** RSA with 2048 bits, or RS256. */
  RSA_2048 = 'RSA_2048',
  /** RSA with 3072 bits, or RS256. */
  RSA_3072 = 'RSA_3072',
}

/** A toleration of the rotator's pod, with the fields of the Kubernetes type. */
export interface RotatorToleration {
  /**
   * The taint's key.
   *
   * @default - every key, which needs the operator `Exists`
   */
  readonly key?: string;

  /**
   * `Equal` or `Exists`.
   *
   * @default 'Equal'
   */
  readonly operator?: string;

  /**
   * The taint's value.
   *
   * @default - empty
   */
  readonly value?: string;

  /**
   * `NoSchedule`, `PreferNoSchedule` or `NoExecute`.
   *
   * @default - every effect
   */
  readonly effect?: string;

  /**
   * How long the pod stays on a node with a `NoExecute` taint.
   *
   * @default - indefinitely
   */
  readonly tolerationSeconds?: number;
}

/** When and how a credential rotates. Periods that cannot be safe together fail the synthesis. */
export interface RotatingCredentialProps {
  /**
   * The prefix of the names of its objects, of at most 44 characters. Another name is another credential, with new keys.
   *
   * @default - made from the construct's path
   */
  readonly name?: string;

  /**
   * The namespace of its rotator and its private key.
   *
   * @default - the chart's
   */
  readonly namespace?: string;

  /**
   * How long each generation of the credential lasts.
   *
   * @default Duration.days(365)
   */
  readonly validity?: Duration;

  /**
   * The fraction of the validity after which prepare starts, or in manual rotation is advised.
   *
   * @default 0.8
   */
  readonly prepareAt?: number;

  /**
   * How long the old credential is still accepted once the new one is in use. It must outlast whatever the old one signed.
   *
   * @default Duration.hours(24)
   */
  readonly overlap?: Duration;

  /**
   * How long a change to a Secret may take to reach every pod, and the program in it to read the files again.
   *
   * @default Duration.minutes(10)
   */
  readonly propagationDelay?: Duration;

  /**
   * How often the rotator runs: minutes that divide an hour, or hours that divide a day.
   *
   * @default Duration.minutes(10)
   */
  readonly interval?: Duration;

  /**
   * The kubelets' `syncFrequency`. The propagation delay must be at least twice as long.
   *
   * @default Duration.minutes(1)
   */
  readonly kubeletSyncPeriod?: Duration;

  /**
   * Whether each phase waits until it is requested, for a credential that clients outside the cluster use.
   *
   * Close to the expiry, the rotator stops waiting.
   *
   * @default false
   */
  readonly manual?: boolean;

  /**
   * The rotator's image: any Linux image with Node.js 26 or later on its path.
   *
   * @default 'node:26-alpine'
   */
  readonly image?: string;

  /**
   * The credentials with which to pull that image.
   *
   * @default - none
   */
  readonly imagePullSecrets?: ISecret[];

  /**
   * Labels for the rotator's pod, such as `sidecar.istio.io/inject: 'false'`.
   *
   * @default - only its own
   */
  readonly podLabels?: Record<string, string>;

  /**
   * Annotations for the rotator's pod, such as `linkerd.io/inject: disabled`.
   *
   * @default - none
   */
  readonly podAnnotations?: Record<string, string>;

  /**
   * The labels that the rotator's node must have.
   *
   * @default - any Linux node
   */
  readonly nodeSelector?: Record<string, string>;

  /**
   * The taints that the rotator's pod tolerates.
   *
   * @default - none
   */
  readonly tolerations?: RotatorToleration[];
}

/** Properties for a credential that is a key pair. */
export interface RotatingKeyProps extends RotatingCredentialProps {
  /**
   * The kind of key. A change reaches certificates at once, and a CA or signing key at its next rotation.
   *
   * @default KeyAlgorithm.ECDSA_P256
   */
  readonly keyAlgorithm?: KeyAlgorithm;

  /**
   * Further namespaces that receive the trust Secret, for consumers that are not in this app.
   *
   * @default - only the namespaces of the workloads that project it
   */
  readonly trustNamespaces?: string[];
}
