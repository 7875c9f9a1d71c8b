import { CHOMPING_MODE, Event, EVENT_MAPPING, EVENT_POP, EVENT_SCALAR, EVENT_SEQUENCE, MappingEvent, ScalarEvent } from 'js-yaml';

/** The type and style of an event, its start and its end. */
const FIELD_COUNT = 3;
const STYLE_SHIFT = 4;
const TYPE_MASK = (1 << STYLE_SHIFT) - 1;
const NONE = -1;

/** The events of a span in a tenth of their memory, so that every workload can keep them from its parse to its patch. */
export class PackedEvents {
  private readonly fields: Int32Array;
  /** The events that have more than the packed fields, by index. */
  private readonly otherEvents: Record<number, Event> = {};

  constructor(events: readonly Event[]) {
    // A small Buffer comes from a shared pool, and needs no allocation of its own.
    const { buffer, byteOffset } = Buffer.allocUnsafe(Int32Array.BYTES_PER_ELEMENT * FIELD_COUNT * events.length);
    const fields = this.fields = new Int32Array(buffer, byteOffset, FIELD_COUNT * events.length);
    events.forEach((event, index) => {
      const offset = FIELD_COUNT * index;
      if (event.type === EVENT_POP) {
        fields[offset] = EVENT_POP;
      } else if (event.type === EVENT_SCALAR && event.fast && event.anchorStart === NONE && event.tagStart === NONE) {
        fields[offset] = EVENT_SCALAR | (event.style << STYLE_SHIFT);
        fields[offset + 1] = event.valueStart;
        fields[offset + 2] = event.valueEnd;
      } else if ((event.type === EVENT_MAPPING || event.type === EVENT_SEQUENCE) && event.anchorStart === NONE && event.tagStart === NONE) {
        fields[offset] = event.type | (event.style << STYLE_SHIFT);
        fields[offset + 1] = event.start;
      } else {
        fields[offset] = NONE;
        this.otherEvents[index] = event;
      }
    });
  }

  public unpack(): Event[] {
    const { fields } = this;
    const events: Event[] = [];
    for (let offset = 0; offset < fields.length; offset += FIELD_COUNT) {
      events.push(fields[offset] === NONE ? this.otherEvents[events.length] : createEvent(fields[offset], fields[offset + 1], fields[offset + 2]));
    }
    return events;
  }
}

function createEvent(typeAndStyle: number, start: number, end: number): Event {
  const type = typeAndStyle & TYPE_MASK;
  const style = typeAndStyle >> STYLE_SHIFT;
  if (type === EVENT_POP) return { type };
  if (type !== EVENT_SCALAR) return { type, start, anchorStart: NONE, anchorEnd: NONE, tagStart: NONE, tagEnd: NONE, style } as MappingEvent;
  return {
    type,
    valueStart: start,
    valueEnd: end,
    anchorStart: NONE,
    anchorEnd: NONE,
    tagStart: NONE,
    tagEnd: NONE,
    style: style as ScalarEvent['style'],
    chomping: CHOMPING_MODE.CLIP,
    indent: NONE,
    fast: true,
  };
}
