import { ProjectedVolumeProps } from '../projected-volume';
import { TokenVolumeOptions } from '../workload-identity-volume';

/** The options of every identity with a token for a known relying party. */
export interface PartyIdentityOptions extends ProjectedVolumeProps, TokenVolumeOptions {
  /**
   * The token's audience, for a relying party that is set up to accept another. The trust documents follow it.
   *
   * @default - the relying party's default
   */
  readonly audience?: string;
}
