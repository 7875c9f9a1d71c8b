import { Construct } from 'constructs';
import { RotatingKeyProps } from './props';
import { RotatingCredential } from './rotating-credential';
import { ProjectionSource } from '../projection-source';

/** Properties for a `RotatingSigningKey`. */
export interface RotatingSigningKeyProps extends RotatingKeyProps {}

/** A key that signs tokens or messages, with the set of public keys that verifiers accept. */
export class RotatingSigningKey extends RotatingCredential {
  /** For verifiers: the JSON Web Key Set `jwks.json`, with no private key. It can be projected in any namespace. */
  public readonly publicKeys: ProjectionSource;

  constructor(scope: Construct, id: string, props: RotatingSigningKeyProps = {}) {
    super(scope, id, 'SigningKey', props);
    this.publicKeys = this._rotator.createTrustSource();
  }

  /** For the signer: the private key as `signing-key.pem` and as the JWK `signing-key.json`, its `key-id`, and `jwks.json`. */
  public asSource(): ProjectionSource {
    return this._rotator.createSignerSource();
  }
}
