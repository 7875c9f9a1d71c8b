/** A label of RFC 1123, as the text of a pattern. Volumes and namespaces are named with one. */
export const DNS_LABEL_PATTERN = '[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?';

export const DNS_LABEL = new RegExp(`^${DNS_LABEL_PATTERN}$`);
