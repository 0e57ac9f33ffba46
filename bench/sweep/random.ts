/** Seeded draws. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** From 0 up to 1: a counter, scrambled by two rounds of multiplying and folding. */
  fraction(): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    for (let round = 0; round < 2; round++) bits = Math.imul(bits ^ (bits >>> 16), 0x45d9f3b);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  chance(share: number): boolean {
    return this.fraction() < share;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.fraction() * choices.length)];
  }

  /** Each doubling is as likely as the next. */
  between(least: number, most: number): number {
    return Math.floor(least * ((most + 1) / least) ** this.fraction());
  }

  /** A power of two, a multiple of 8 or any number: caches and vectors meet each differently. */
  size(least: number, most: number): number {
    const any = this.between(least, most);
    const round = this.pick([any, 2 ** Math.round(Math.log2(any)), 8 * Math.round(any / 8) || any]);
    return Math.min(Math.max(round, least), most);
  }
}
