import { ApiObject, Duration } from 'cdk8s';
import { IConfigMap, ISecret } from 'cdk8s-plus-28';
import { findApiObject } from './api-objects';
import { DownwardApiItem } from './downward-api';
import { toSeconds } from './durations';
import { VolumeProjection } from '../../imports/k8s';
import { ProjectedCredential } from '../blueprint/plan';
import { createKeysSource, createPodCertificateSource, createTrustBundleSource } from '../kubernetes/projection-sources';

/** One key of a Secret or ConfigMap, as a file. */
export interface ProjectionItem {
  /** The key in the object. */
  readonly key: string;

  /**
   * The file's path in the volume.
   *
   * @default - the key
   */
  readonly path?: string;

  /**
   * The file's mode, such as `0o444`. In a pod with an fsGroup, the kubelet adds 0440 to it.
   *
   * @default - the volume's
   */
  readonly mode?: number;
}

/** Which keys of a Secret or ConfigMap become files. */
export interface KeysSourceOptions {
  /**
   * The keys to project.
   *
   * @default - every key, each under its own name
   */
  readonly items?: ProjectionItem[];

  /**
   * Whether the pod may start while the object or a key is missing.
   *
   * @default false
   */
  readonly optional?: boolean;
}

/** A further token in a volume. */
export interface TokenSourceOptions {
  /** The service that may accept the token, spelt as that service expects it. */
  readonly audience: string;

  /** The file's path in the volume. */
  readonly path: string;

  /**
   * How long each token is valid, from 10 minutes to 24 hours.
   *
   * @default - an hour, or five times the pod's grace period if that is longer
   */
  readonly expiration?: Duration;
}

/** Which ClusterTrustBundles make up a file. Give `name` or `signerName`. */
export interface TrustBundleSourceOptions {
  /** The file's path in the volume. */
  readonly path: string;

  /**
   * The one bundle to project.
   *
   * @default - select by signer
   */
  readonly name?: string;

  /**
   * The signer whose bundles are joined.
   *
   * @default - select by name
   */
  readonly signerName?: string;

  /**
   * Labels that the signer's bundles must have.
   *
   * @default - all its bundles
   */
  readonly labels?: Record<string, string>;

  /**
   * Whether the pod may start while no bundle matches.
   *
   * @default false
   */
  readonly optional?: boolean;
}

/** The kind of key that the kubelet makes for a pod certificate. */
export enum PodCertificateKeyType {
  /** ECDSA on P-256. */
  ECDSA_P256 = 'ECDSAP256',
  /** ECDSA on P-384. */
  ECDSA_P384 = 'ECDSAP384',
  /** ECDSA on P-521. */
  ECDSA_P521 = 'ECDSAP521',
  /** Ed25519. */
  ED25519 = 'ED25519',
  /** RSA with 3072 bits. */
  RSA_3072 = 'RSA3072',
  /** RSA with 4096 bits. */
  RSA_4096 = 'RSA4096',
}

/** A key and certificate that the kubelet gets from a signer. */
export interface PodCertificateSourceOptions {
  /** The signer, such as `example.com/workloads`. A controller for it must run in the cluster. */
  readonly signerName: string;

  /**
   * The kind of key.
   *
   * @default PodCertificateKeyType.ECDSA_P256
   */
  readonly keyType?: PodCertificateKeyType;

  /**
   * The certificate's maximum lifetime, from 1 hour to 91 days.
   *
   * @default - 24 hours, as the API server decides
   */
  readonly maxExpiration?: Duration;

  /**
   * One file with the key and the chain. Unlike two files, it cannot be read halfway through a renewal.
   *
   * @default - `credentials.pem`, unless `keyPath` or `certificateChainPath` is given
   */
  readonly credentialBundlePath?: string;

  /**
   * A file with the key alone.
   *
   * @default - none
   */
  readonly keyPath?: string;

  /**
   * A file with the certificate chain alone.
   *
   * @default - none
   */
  readonly certificateChainPath?: string;
}

/** Anything that can be listed among a volume's sources. */
export interface IProjectable {
  /** The files that it adds to the volume. */
  asSource(): ProjectionSource;
}

/** Where some of a projected volume's files come from. */
export class ProjectionSource implements IProjectable {
  /** The keys of a Secret. */
  public static fromSecret(secret: ISecret, options: KeysSourceOptions = {}): ProjectionSource {
    return new ProjectionSource([createKeysSource('secret', secret.name, options)], findApiObject(secret));
  }

  /** The keys of the Secret of that name in each pod's namespace. */
  public static fromSecretName(name: string, options: KeysSourceOptions = {}): ProjectionSource {
    return new ProjectionSource([createKeysSource('secret', name, options)]);
  }

  /** The keys of a ConfigMap. */
  public static fromConfigMap(configMap: IConfigMap, options: KeysSourceOptions = {}): ProjectionSource {
    return new ProjectionSource([createKeysSource('configMap', configMap.name, options)], findApiObject(configMap));
  }

  /** The keys of the ConfigMap of that name in each pod's namespace. */
  public static fromConfigMapName(name: string, options: KeysSourceOptions = {}): ProjectionSource {
    return new ProjectionSource([createKeysSource('configMap', name, options)]);
  }

  /** Facts about the pod. */
  public static fromDownwardApi(items: DownwardApiItem[]): ProjectionSource {
    return new ProjectionSource([{ downwardAPI: { items: items.map(({ field, path, mode }) => field._toKube(path, mode)) } }]);
  }

  /** A token of the pod's ServiceAccount. */
  public static fromServiceAccountToken(options: TokenSourceOptions): ProjectionSource {
    const { audience, expiration, path } = options;
    return new ProjectionSource([{ serviceAccountToken: { audience, expirationSeconds: toSeconds(expiration), path } }]);
  }

  /** CA certificates from ClusterTrustBundles. The `ClusterProfile` must show that the cluster has the feature. */
  public static fromClusterTrustBundle(options: TrustBundleSourceOptions): ProjectionSource {
    return new ProjectionSource([createTrustBundleSource(options)]);
  }

  /** A key and certificate for the pod. The `ClusterProfile` must show that the cluster has the feature. */
  public static fromPodCertificate(options: PodCertificateSourceOptions): ProjectionSource {
    return new ProjectionSource([createPodCertificateSource({ ...options, maxExpiration: toSeconds(options.maxExpiration) })]);
  }

  /** @internal */
  public static _fromCredential(projection: VolumeProjection, credential: ProjectedCredential): ProjectionSource {
    return new ProjectionSource([projection], undefined, credential);
  }

  /** @internal */
  public readonly _projections: readonly VolumeProjection[];

  /**
   * The app's Secret or ConfigMap behind it, whose keys and namespace are checked against each pod.
   * @internal
   */
  public readonly _object?: ApiObject;

  /** @internal */
  public readonly _credential?: ProjectedCredential;

  private constructor(projections: readonly VolumeProjection[], object?: ApiObject, credential?: ProjectedCredential) {
    this._projections = projections;
    this._object = object;
    this._credential = credential;
  }

  /** Itself. */
  public asSource(): ProjectionSource {
    return this;
  }
}
