import { ApiObject, Chart, Names } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { RotatingCredentialProps } from './props';
import { Rotator } from './rotator';
import { CredentialKind } from '../../rotation/config';
import { CredentialDeclaration } from '../../rotation/declaration';
import { getRotatorName, getStateSecretName, getStatusName, getTrustSecretName, MAX_NAME_LENGTH } from '../../rotation/names';
import { toSeconds } from '../durations';
import { IProjectable, ProjectionSource } from '../projection-source';

/** A credential that a CronJob generates in the cluster and replaces in two phases, so that its peers never reject each other. */
export abstract class RotatingCredential extends Construct implements IProjectable {
  /** The prefix of the names of its objects. */
  public readonly name: string;

  /** The Secret that holds the keys. Never mount it. */
  public readonly stateSecretName: string;

  /** The Secret that holds what peers must accept: the trust bundle, the public keys or the shared values. */
  public readonly trustSecretName: string;

  /** The ConfigMap that reports the phase and takes requests. It holds no secret. */
  public readonly statusConfigMapName: string;

  /** The name of the rotator's CronJob. */
  public readonly cronJobName: string;

  /** @internal */
  public readonly _rotator: Rotator;

  /** @param kind `CertificateAuthority`, `SigningKey` or `SharedSecret` */
  protected constructor(scope: Construct, id: string, kind: string, props: RotatingCredentialProps) {
    super(scope, id);
    this.name = props.name ?? generateName(this);
    this.stateSecretName = getStateSecretName(this.name);
    this.trustSecretName = getTrustSecretName(this.name);
    this.statusConfigMapName = getStatusName(this.name);
    this.cronJobName = getRotatorName(this.name);

    const { validity, overlap, propagationDelay, interval, kubeletSyncPeriod, imagePullSecrets, tolerations, ...plainProps } = props;
    this._rotator = new Rotator(this, 'rotator', {
      ...plainProps,
      kind: kind as CredentialKind,
      name: this.name,
      namespace: props.namespace ?? Chart.of(this).namespace,
      validity: toSeconds(validity),
      overlap: toSeconds(overlap),
      propagationDelay: toSeconds(propagationDelay),
      interval: toSeconds(interval),
      kubeletSyncPeriod: toSeconds(kubeletSyncPeriod),
      imagePullSecrets: imagePullSecrets?.map(({ name }) => name),
      // The rotator validates the strings.
      tolerations: tolerations as CredentialDeclaration['tolerations'],
    });
  }

  /** The files that it adds to a `ProjectedVolume`. */
  public abstract asSource(): ProjectionSource;

  /**
   * Restarts a Deployment, StatefulSet or DaemonSet whenever its files change, and makes the next step wait for the rollout.
   *
   * Use it for a program that reads its files only at start. It lets the rotator patch that workload.
   */
  public addRollout(workload: IConstruct): void {
    this._rotator.addRollout(workload);
  }
}

/** The chart's generated name, if that leaves room for the suffixes of the objects' names. */
function generateName(credential: Construct): string {
  const name = Chart.of(credential).generateObjectName(credential as ApiObject);
  return name.length <= MAX_NAME_LENGTH ? name : Names.toDnsLabel(credential, { maxLen: MAX_NAME_LENGTH });
}
