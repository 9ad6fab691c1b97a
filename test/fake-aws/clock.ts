/** `YYYY-MM-DDThh:mm:ssZ`, so that `<` and `===` compare moments. */
export type Instant = string;
export type Time = string | number | Date;

export function instant(time: Time): Instant {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

export function optionalInstant(time: Time | null | undefined): Instant | null {
  return time == null || time === '' ? null : instant(time);
}

export function toDate(time: Instant | null): Date | null {
  return time === null ? null : new Date(time);
}

/** Real time plus an offset: it keeps ticking wherever it is set. */
export class Clock {
  #offset = 0;

  constructor(private readonly beforeJump: () => void) {}

  now(): Instant {
    return instant(Date.now() + this.#offset);
  }

  set(time: Time): void {
    this.#jump(new Date(time).getTime() - Date.now());
  }

  advance(millis: number): void {
    this.#jump(this.#offset + millis);
  }

  /** Returns to the present. */
  reset(): void {
    this.#jump(0);
  }

  #jump(offset: number): void {
    this.beforeJump();
    this.#offset = offset;
  }
}
