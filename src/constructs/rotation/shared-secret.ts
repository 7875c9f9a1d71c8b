import { Construct } from 'constructs';
import { RotatingCredentialProps } from './props';
import { RotatingCredential } from './rotating-credential';
import { ProjectionSource } from '../projection-source';

/** Properties for a `RotatingSharedSecret`. */
export interface RotatingSharedSecretProps extends RotatingCredentialProps {}

/** A random value of 256 bits, in hexadecimal, for an API key or an HMAC. The receiver must be able to accept two values. */
export class RotatingSharedSecret extends RotatingCredential {
  constructor(scope: Construct, id: string, props: RotatingSharedSecretProps = {}) {
    super(scope, id, 'SharedSecret', props);
  }

  /** `current`, the value to send, and `accepted`, the values to accept, one on each line. */
  public asSource(): ProjectionSource {
    return this._rotator.createTrustSource();
  }
}
