/** Makes a wrapper an instance of its store's class, on which only the wrapper's own members work. */

/** A store's class, known by its members. Names do not survive a bundler, and an import may find another copy. */
export interface StockClass {
  readonly name: string;
  /** The methods that the wrapper calls or replaces. The first tells the class from all others. */
  readonly methods: readonly [string, ...string[]];
  /** Its other members that the wrapper needs. */
  readonly fields: readonly string[];
}

type Members = Record<string, unknown>;

const facades = new WeakMap<object, object>();

/** Whether the store is of that class. It throws for a subclass or a version whose behaviour we cannot know. */
export function isStock(store: object, stock: StockClass): boolean {
  const declaring = prototypes(store).findLast((each) => Object.hasOwn(each, stock.methods[0])) as Members | undefined;
  if (declaring === undefined) return false;
  const lacking = [...stock.methods, ...stock.fields].find((name) => !(name in store));
  if (lacking !== undefined) throw new TypeError(`filterc cannot wrap this version of ${stock.name}: it has no ${lacking}`);
  const replaced = stock.methods.find((name) => (store as Members)[name] !== declaring[name]);
  if (replaced !== undefined) throw new TypeError(`filterc cannot wrap this ${stock.name}: it has its own ${replaced}`);
  return true;
}

export function unknownStore(store: unknown, known: string): TypeError {
  return new TypeError(`filterc cannot wrap ${(store as object | undefined)?.constructor?.name ?? store}; it knows ${known}`);
}

/** `harmless` names the store's members that touch no record and work on the wrapper as they are. */
export function disguise(wrapper: object, store: object, harmless: RegExp): object {
  const stock: object = Object.getPrototypeOf(store);
  let facade = facades.get(stock);
  if (facade === undefined) {
    const inherited = prototypes(store).flatMap((each) => Object.getOwnPropertyNames(each));
    const refused = inherited.filter((name) => !harmless.test(name)).map((name) => [name, refusal(name)]);
    const offered = Object.getOwnPropertyDescriptors(Object.getPrototypeOf(wrapper));
    const members = { ...Object.fromEntries(refused), ...offered, constructor: { value: store.constructor } };
    facade = Object.create(stock, members) as object;
    facades.set(stock, facade);
  }
  return Object.setPrototypeOf(wrapper, facade);
}

/** The store with some members replaced, for one call. The store itself stays as it is. */
export function viewOf<Store extends object>(store: Store, replaced: Partial<Store>): Store {
  return Object.assign(Object.create(store), replaced);
}

function refusal(name: string): PropertyDescriptor {
  const value = (): never => {
    throw new TypeError(`\`${name}\` cannot be bound to a scope; call it on the store itself`);
  };
  return { value, writable: true };
}

/** All but that of `Object`. */
function prototypes(store: object): object[] {
  const prototype: object | null = Object.getPrototypeOf(store);
  return prototype === null || Object.getPrototypeOf(prototype) === null ? [] : [prototype, ...prototypes(prototype)];
}
