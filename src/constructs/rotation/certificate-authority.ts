import { Chart, Duration } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { RotatingKeyProps } from './props';
import { RotatingCredential } from './rotating-credential';
import { toDnsLabel } from '../../kubernetes/identity';
import { cloneProps } from '../deferred';
import { toSeconds } from '../durations';
import { IProjectable, ProjectionSource } from '../projection-source';

/** Which end of a TLS connection may present a certificate. */
export enum CertificateUsage {
  /** The end that accepts connections. */
  SERVER = 'server',
  /** The end that makes them. */
  CLIENT = 'client',
}

/** The content of a certificate. It is issued again when any of this changes. */
export interface RotatingCertificateOptions {
  /**
   * The name of its Secret.
   *
   * @default - the CA's name, a hyphen and the id
   */
  readonly name?: string;

  /**
   * The namespace of its Secret. The CA's key stays in the CA's namespace.
   *
   * @default - the namespace of its chart if that is not the CA's chart, else the CA's
   */
  readonly namespace?: string;

  /**
   * Who may present it.
   *
   * @default - a server if it has DNS names or IP addresses, else a client
   */
  readonly usages?: CertificateUsage[];

  /**
   * Its subject.
   *
   * @default - the name of its Secret
   */
  readonly commonName?: string;

  /**
   * The host names that it is for, such as `api.shop.svc`.
   *
   * @default - none
   */
  readonly dnsNames?: string[];

  /**
   * The IP addresses that it is for.
   *
   * @default - none
   */
  readonly ipAddresses?: string[];

  /**
   * The URIs that it is for, such as a SPIFFE id.
   *
   * @default - none
   */
  readonly uris?: string[];

  /**
   * How long it is valid. It is renewed, with a new key, after 80% of that, and never outlives its CA.
   *
   * @default - 90 days, or the CA's validity if that is less
   */
  readonly validity?: Duration;
}

/** Properties for a `RotatingCertificateAuthority`. */
export interface RotatingCertificateAuthorityProps extends RotatingKeyProps {
  /**
   * The name of a TLS Secret in the same namespace that holds an existing root or intermediate CA.
   *
   * Replacing that Secret starts a rotation to the new CA. For an intermediate, `tls.crt` or `ca.crt` must include the root.
   *
   * @default - the rotator generates a self-signed CA
   */
  readonly importFrom?: string;
}

/** A private CA that issues server and client certificates, and that can be replaced without one failed handshake. */
export class RotatingCertificateAuthority extends RotatingCredential {
  private readonly certificateScope: Construct;

  constructor(scope: Construct, id: string, props: RotatingCertificateAuthorityProps = {}) {
    super(scope, id, 'CertificateAuthority', props);
    this.certificateScope = new Construct(this, 'certificates');
  }

  /** Issues a certificate, to list among a volume's sources. */
  public addCertificate(id: string, options: RotatingCertificateOptions = {}): RotatingCertificate {
    return new RotatingCertificate(this.certificateScope, id, { ...options, authority: this });
  }

  /**
   * Keeps the trust bundle current in a validating or mutating webhook configuration, an APIService or a CRD's conversion webhook.
   *
   * Every `caBundle` is removed from the target's manifest, so that applying it does not overwrite the rotator's value.
   */
  public addCaBundleTarget(target: IConstruct): void {
    this._rotator.addCaBundleTarget(target);
  }

  /** The trust bundle alone, as `ca.crt`, for a client that presents no certificate. It can be projected in any namespace. */
  public asSource(): ProjectionSource {
    return this._rotator.createTrustSource();
  }
}

/** Properties for a `RotatingCertificate`. */
export interface RotatingCertificateProps extends RotatingCertificateOptions {
  /** The CA that issues it. */
  readonly authority: RotatingCertificateAuthority;
}

/** A key and certificate that follow their CA through its rotations. `RotatingCertificateAuthority.addCertificate` makes one. */
export class RotatingCertificate extends Construct implements IProjectable {
  /** The Secret that holds `tls.key`, `tls.crt` and `ca.crt`. */
  public readonly secretName: string;

  private readonly source: ProjectionSource;

  constructor(scope: Construct, id: string, props: RotatingCertificateProps) {
    super(scope, id);
    const { authority, name, namespace, validity, ...subject } = props;
    const chart = Chart.of(this);
    this.secretName = name ?? `${authority.name}-${toDnsLabel(id)}`;
    this.source = authority._rotator.addCertificate(this, {
      ...cloneProps(subject),
      name: this.secretName,
      namespace: namespace ?? (chart === Chart.of(authority) ? undefined : chart.namespace),
      validity: toSeconds(validity),
    });
  }

  /** `tls.key`, `tls.crt`, and the trust bundle `ca.crt`. */
  public asSource(): ProjectionSource {
    return this.source;
  }
}
