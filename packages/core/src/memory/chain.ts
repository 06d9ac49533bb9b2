export interface Link<Item> {
  earlier?: Item | undefined;
  later?: Item | undefined;
}

/** Items in the order that they came. A `Set` would build a new table after every few that come and go. */
export class Chain<Item extends Link<Item>> {
  size = 0;
  #first: Item | undefined;
  #last: Item | undefined;

  add(item: Item): void {
    if ((item.earlier = this.#last)) item.earlier.later = item;
    else this.#first = item;
    this.#last = item;
    this.size++;
  }

  delete(item: Item): void {
    const { earlier, later } = item;
    if (earlier) earlier.later = later;
    else this.#first = later;
    if (later) later.earlier = earlier;
    else this.#last = earlier;
    item.earlier = item.later = undefined;
    this.size--;
  }

  /** The item in hand may be deleted. */
  *[Symbol.iterator](): Generator<Item> {
    for (let item = this.#first, later; item; item = later) {
      later = item.later;
      yield item;
    }
  }
}
